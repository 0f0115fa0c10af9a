"""The names that Spring itself reads, so that a rename may change what it does."""

from adapter.core.ledger import Ledger
from adapter.languages.java.frameworks.spring import repositories
from adapter.languages.java.frameworks.spring.classes import ACCESSOR, Classes, Member
from adapter.languages.java.frameworks.spring.controllers import MAPPING
from adapter.languages.java.frameworks.spring.syntax import values
from adapter.semantics.word_search import sources_holding, sources_spelling

# The beans that Spring finds by their names, not by their types.
_WELL_KNOWN = frozenset(
    [
        "applicationEventMulticaster",
        "applicationTaskExecutor",
        "conversionService",
        "dispatcherServlet",
        "entityManagerFactory",
        "flashMapManager",
        "lifecycleProcessor",
        "localeResolver",
        "messageSource",
        "mongoTemplate",
        "multipartResolver",
        "redisTemplate",
        "springSecurityFilterChain",
        "taskExecutor",
        "taskScheduler",
        "themeResolver",
        "themeSource",
        "transactionManager",
        "viewNameTranslator",
        "kafkaListenerContainerFactory",
        "rabbitListenerContainerFactory",
        "jmsListenerContainerFactory",
    ]
)
# Spring finds a method with one of these by the annotation alone.
_CALLBACKS = frozenset(
    [
        "InitBinder",
        "ModelAttribute",
        "ExceptionHandler",
        "EventListener",
        "Scheduled",
        "Autowired",
        "PostConstruct",
        "PreDestroy",
    ]
)


def is_free(classes: Classes, member: Member) -> bool:
    """Whether `objection` knows all that Spring makes of a method's name."""
    if not member.is_method or "Override" in member.annotations:
        return False
    if repositories.is_repository(classes, member.owner):
        return "Query" in member.annotations or repositories.is_derived(member)
    return any(mark in _CALLBACKS or MAPPING.fullmatch(mark) for mark in member.annotations)


def objection(classes: Classes, member: Member, ledger: Ledger, new_name: str) -> str | None:
    name = member.name
    if repositories.is_derived(member) and repositories.is_repository(classes, member.owner):
        if repositories.meaning(name) != repositories.meaning(new_name):
            return f"Spring Data derives the query from the name {name}. Rename the property, or add @Query first"
        if sources_holding(classes.query, ledger.spec, f'.{name}"'):
            return f"a named query may stand for {name}. Keep the name"
    names_a_bean = "Bean" in member.annotations and not values(member.annotations["Bean"], "value", "name")
    if names_a_bean and (_WELL_KNOWN & {name, new_name} or _is_injected_by_name(classes, member, ledger)):
        return f'the bean {name} is found by its name. Write @Bean("{name}") first'
    if not member.is_method and repositories.is_misread(new_name) and _is_in_derived_query(classes, ledger):
        return "a derived query would read a keyword in that name. Choose another"
    old, new = ACCESSOR.fullmatch(name), ACCESSOR.fullmatch(new_name)
    is_property = any(entry.spelling.word != name for entry in ledger.ruled.values() if entry.finding.verdict == "use")
    if member.is_method and old and is_property and not (new and new[1] in (old[1], old[1].replace("is", "get"))):
        return f"{name} is used as the property {member.property_name}. Choose a name that starts with {old[1]}"
    return None


def _is_in_derived_query(classes: Classes, ledger: Ledger) -> bool:
    for file, at in ledger.framework_uses:
        if file.endswith(".java"):
            for owner in classes.in_file(file):
                if any(
                    0 < at - method.at < len(method.name) for method in owner.members if repositories.is_derived(method)
                ):
                    return True
    return False


def _is_injected_by_name(classes: Classes, bean: Member, ledger: Ledger) -> bool:
    """Among several beans of a type, a parameter's or a field's name chooses."""
    query = classes.query
    declared = (own for file in sources_holding(query, ledger.spec, "@Bean") for own in classes.in_file(file))
    beans = (member for own in declared for member in own.members if "Bean" in member.annotations)
    if not any(rival is not bean and classes.type_of(rival) == classes.type_of(bean) for rival in beans):
        return False
    return any(
        spelt.kind == "declaration" and (file, spelt.at) != bean.key
        for file in sources_spelling(query, ledger.spec, bean.name)
        for spelt in query.index.occurrences(query.view, file, bean.name)
    )
