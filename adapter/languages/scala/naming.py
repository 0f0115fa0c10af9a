"""Scala's names."""

from adapter.languages.jvm.naming import JvmNaming


class ScalaNaming(JvmNaming):
    pass
