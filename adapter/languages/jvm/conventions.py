"""The conventions that Java and Scala share."""

import re

from adapter.core.query import Query
from adapter.semantics.conventions import Conventions


class JvmConventions(Conventions):
    def is_data(self, query: Query, file: str) -> bool:
        return bool(re.search(r"(?:^|/)src/[^/]+/(?:resources|webapp)/", file))
