"""Bean definitions in XML, and the keys of validation messages."""

import re

from adapter.languages.java.frameworks.spring import markup
from adapter.languages.java.frameworks.spring.controllers import Controllers
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Sites, Types
from adapter.languages.java.frameworks.spring.syntax import Quoted
from adapter.semantics.word_search import sources_holding

_BEANS = re.compile(r"<(?:\w+:)?beans[\s>]")
_SHORT_PROPERTY = re.compile(r"(?<=\s)p:(\w+)(?:-ref)?\s*=\s*[\"']")
_MESSAGE = re.compile(r"^[ \t]*([\w.-]+)[ \t]*[=:](.*)", re.MULTILINE)
_ERROR_CODE = re.compile(r"(?:[A-Z]\w*|typeMismatch|required)\.(\w+)(?:\.([\w.]+))?")
_MESSAGES = re.compile(r"[mM]essages[\w-]*\.properties$")
_CLASS_ATTRIBUTES = ("class", "type", "value-type", "key-type")
_METHOD_ATTRIBUTES = ("init-method", "destroy-method", "factory-method")


def is_configuration(file: str, content: str) -> bool:
    return bool(_MESSAGES.search(file) or _is_pom(file) or (file.endswith(".xml") and _BEANS.search(content)))


def _is_pom(file: str) -> bool:
    return file.rpartition("/")[2] == "pom.xml"


def add_configuration(sites: Sites, controllers: Controllers, whole: Quoted) -> None:
    query = sites.classes.query
    if _is_pom(whole.file):
        # The elements are Maven's own, unless they configure a plugin that the root may hold.
        if not sources_holding(query, query.spec("Any.java"), "AbstractMojo"):
            for tag in re.finditer(r"</?(\w+)[\s>]", whole.text):
                sites.add(whole.group(tag, 1), "nothing")
    elif whole.file.endswith(".xml"):
        _add_beans(sites, whole)
    else:
        for message in _MESSAGE.finditer(whole.text):
            _add_key(sites, controllers, whole.group(message, 1))
            if "${" not in message[2]:
                sites.add_words(whole.group(message, 2))


def _add_key(sites: Sites, controllers: Controllers, key: Quoted) -> None:
    """Spring looks for `Size.lead.town`, `Size.town` and `lead.town`. Other keys are the application's own."""
    if code := _ERROR_CODE.fullmatch(key.text):
        if code[2] and (bound := controllers.bound_as(code[1])) != UNKNOWN:
            sites.add(key.group(code, 1), "attribute")
            sites.path(key.group(code, 2), "error", bound)
        return
    attribute, dot, _ = key.text.partition(".")
    bound = controllers.bound_as(attribute)
    if dot and bound != UNKNOWN:
        sites.path(key.part(len(attribute)), "error", bound)  # but a template may ask for the key too
    sites.add_words(key)


def _add_beans(sites: Sites, whole: Quoted) -> None:
    elements = list(markup.parse(whole.file, whole.text).descendants())
    beans = {element.text("id"): element for element in elements if element.local_name == "bean" and element.text("id")}
    short = {found.end(): whole.group(found, 1) for found in _SHORT_PROPERTY.finditer(whole.text)}

    def class_of(bean: markup.Element | None, depth: int = 5) -> Types:
        if bean and "class" in bean.attributes:
            return sites.class_type(bean.attributes["class"])
        return class_of(beans.get(bean.text("parent")), depth - 1) if bean and depth else UNKNOWN

    for element in elements:
        if ":" not in element.name:
            for word in element.vocabulary:
                sites.add_words(word)
        for name in _CLASS_ATTRIBUTES:
            if name in element.attributes:
                sites.class_name(element.attributes[name])
        if element.local_name != "bean":
            continue
        maker = class_of(beans.get(element.text("factory-bean")) if element.text("factory-bean") else element)
        made = UNKNOWN if element.text("factory-method") else maker
        for name in _METHOD_ATTRIBUTES:
            if name in element.attributes:
                sites.add(element.attributes[name], "call", maker if name == "factory-method" else made)
        paths = [short[value.at] for value in element.attributes.values() if value.at in short]
        paths += [
            child.attributes["name"]
            for child in element.children
            if child.local_name == "property" and child.text("name")
        ]
        for path in paths:
            sites.path(path, "write", made)
