"""What makes Java sources during a build: Maven plugins and annotation processors. Both run in the mirror."""

import contextlib
import os
import re
import zipfile
from typing import Any, NamedTuple

from lsp_clients.base.files import Files, digest, digest_of, read_or_empty, write_atomically
from lsp_clients.servers.jdtls_modules import Module


class Generator(NamedTuple):
    plugin: str  # group:artifact
    goals: str
    inputs: str  # a pattern for the names of the files that it may read
    output: str  # its usual folder in target/generated-sources


_PROTO = r"\.proto$"
_API = r"(?i:api|swagger|spec|schema|contract).*\.(?:ya?ml|json)$|\.mustache$"
_XML = r"\.(?:xsd|xjb|wsdl|dtd)$"
# Other plugins are not run: they may need a database, or change more than the build's own folder.
_GENERATORS = [
    Generator(
        "org.xolstice.maven.plugins:protobuf-maven-plugin",
        "compile compile-custom test-compile test-compile-custom",
        _PROTO,
        "protobuf",
    ),
    Generator("io.github.ascopes:protobuf-maven-plugin", "generate generate-test", _PROTO, "protobuf"),
    Generator("com.github.os72:protoc-jar-maven-plugin", "run", _PROTO, ""),
    Generator("org.openapitools:openapi-generator-maven-plugin", "generate", _API, "openapi"),
    Generator("io.swagger.codegen.v3:swagger-codegen-maven-plugin", "generate", _API, "swagger"),
    Generator("org.apache.avro:avro-maven-plugin", "schema protocol idl-protocol idl", r"\.av(?:sc|pr|dl)$", "avro"),
    Generator("org.antlr:antlr4-maven-plugin", "antlr4", r"\.g4$", "antlr4"),
    Generator("org.codehaus.mojo:javacc-maven-plugin", "javacc jjtree jjtree-javacc", r"\.jjt?$", "javacc"),
    Generator("org.codehaus.mojo:jaxb2-maven-plugin", "xjc testXjc", _XML, "jaxb"),
    Generator("org.jvnet.jaxb:jaxb-maven-plugin", "generate", _XML, "xjc"),
    Generator("org.apache.cxf:cxf-codegen-plugin", "wsdl2java", _XML, "cxf"),
    Generator("org.jsonschema2pojo:jsonschema2pojo-maven-plugin", "generate", r"schema.*\.json$", "jsonschema2pojo"),
    Generator(
        "org.codehaus.mojo:templating-maven-plugin",
        "filter-sources filter-test-sources",
        r"/java-templates/",
        "java-templates",
    ),
]
_GRADLE_PROTOBUF = re.compile(r"""["']com\.google\.protobuf["']""")
_NAMED_FILE = re.compile(r">[^<>]*?([\w.-]+\.(?:ya?ml|json))\s*<")
_PROCESSOR_LIST = "META-INF/services/javax.annotation.processing.Processor"
# These write no sources.
_IDLE_PROCESSORS = ("lombok.", "org.springframework.", "org.apache.logging.log4j.", "com.google.auto.service.")


class Generators:
    """Those that a root's builds name."""

    def __init__(self, scripts: dict[str, str]) -> None:
        poms = "\n".join(text for name, text in scripts.items() if name.endswith("pom.xml"))
        used = [row for row in _GENERATORS if all(part in poms for part in row.plugin.split(":"))]
        self.in_maven = bool(used)
        self.gradle_protobuf = any(_GRADLE_PROTOBUF.search(text) for text in scripts.values())
        inputs = [row.inputs for row in used]
        if used:
            inputs += [rf"(?:^|/){re.escape(name)}$" for name in _NAMED_FILE.findall(poms)]
        outputs = "|".join(["(?:test-)?annotations", *(row.output for row in used if row.output)])
        remade = [rf"target/generated-(?:test-)?sources/(?:{outputs})/"]
        if self.gradle_protobuf:
            inputs.append(_PROTO)
            remade.append("build/generated/sources?/proto/")
        self._inputs = re.compile("|".join(inputs)) if inputs else None
        self._remade = re.compile(rf"(?:^|/)(?:{'|'.join(remade)})")

    def settings(self, data_dir: str) -> dict[str, Any]:
        """What makes jdtls run them."""
        mappings = f"{data_dir}/lifecycle-mappings.xml"
        write_atomically(mappings, _lifecycle_mappings())
        return {
            "configuration": {"maven": {"lifecycleMappings": mappings}},
            "jdt": {"ls": {"protobufSupport": {"enabled": self.gradle_protobuf}}},
        }

    def reads(self, name: str) -> bool:
        return bool(self._inputs and self._inputs.search(name))

    def input_digests(self, files: Files) -> dict[str, str]:
        if not self._inputs:
            return {}
        names = (name for name, entry in files.everything.items() if entry.in_project and self.reads(name))
        return {name: digest(read_or_empty(f"{files.root}/{name}")) for name in names}

    def remakes(self, name: str) -> bool:
        """Whether a file is output of the user's own build, which may be stale, and is made anew in the mirror."""
        return bool(self._remade.search(name))


def _lifecycle_mappings() -> bytes:
    """Tells Eclipse's Maven to run the generators as it imports a module."""
    executions = []
    for row in _GENERATORS:
        group, artifact = row.plugin.split(":")
        goals = "".join(f"<goal>{goal}</goal>" for goal in row.goals.split())
        executions.append(
            f"<pluginExecution><pluginExecutionFilter><groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
            f"<versionRange>[0,)</versionRange><goals>{goals}</goals></pluginExecutionFilter><action><execute>"
            "<runOnConfiguration>true</runOnConfiguration><runOnIncremental>false</runOnIncremental>"
            "</execute></action></pluginExecution>"
        )
    listed = f"<pluginExecutions>{''.join(executions)}</pluginExecutions>"
    return f"<lifecycleMappingMetadata>{listed}</lifecycleMappingMetadata>".encode()


def _mark(state_dir: str, files: Files, fingerprint: str) -> str:
    """Checkouts with the same build share it."""
    builds = {name: entry.digest for name, entry in files.build_files.items() if entry.in_project}
    return f"{state_dir}/java-builds/{digest_of(builds, fingerprint)}.plain"


def note_import(state_dir: str, files: Files, fingerprint: str, *, generates: bool) -> None:
    """Only an import shows the class path, where any jar may hold a processor."""
    with contextlib.suppress(OSError):
        if generates:
            os.unlink(_mark(state_dir, files, fingerprint))
        else:
            write_atomically(_mark(state_dir, files, fingerprint), b"")


def may_generate(state_dir: str, files: Files, fingerprint: str) -> bool:
    return not os.path.exists(_mark(state_dir, files, fingerprint))


def has_processors(module: Module) -> bool:
    """Whether an imported module has an annotation processor that may write sources."""
    factory_path = read_or_empty(f"{module.folder}/.factorypath").decode(errors="replace")
    for jar in re.findall(r'\bid="([^"]+)"[^>]*\benabled="true"', factory_path):
        if jar.startswith("M2_REPO/"):
            jar = _in_repository(jar.removeprefix("M2_REPO"), module.class_path)
        if any(not name.startswith(_IDLE_PROCESSORS) for name in _processors_in(jar)):
            return True
    return False


def _in_repository(path: str, class_path: list[str]) -> str:
    """Maven's local repository may be anywhere, but the class path's jars lie in it."""
    folders = {jar.rsplit("/", depth)[0] for jar in class_path for depth in range(4, 9)}
    return next((folder + path for folder in sorted(folders) if os.path.isfile(folder + path)), path)


def _processors_in(jar: str) -> list[str]:
    if not jar.endswith(".jar"):
        return []
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as read:
        listed = read.read(_PROCESSOR_LIST).decode(errors="replace") if _PROCESSOR_LIST in read.namelist() else ""
        return re.sub(r"#.*", "", listed).split()
    return ["unknown"]
