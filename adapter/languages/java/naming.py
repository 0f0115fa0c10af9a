"""Java's names."""

from adapter.languages.jvm.naming import JvmNaming


class JavaNaming(JvmNaming):
    pass
