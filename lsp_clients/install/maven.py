"""Installs Maven artifacts into PREFIX/lib: maven.py PREFIX CACHE GROUP:NAME:VERSION...

Scala's tools expect coursier's resolution, in which the highest version wins. Maven only fetches coursier.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>lspan</groupId><artifactId>resolver</artifactId>
<version>1</version><dependencies><dependency><groupId>io.get-coursier</groupId><artifactId>interface</artifactId>
<version>1.0.28</version></dependency></dependencies></project>"""
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def coursier_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Maven's mirror of the central repository with its login, unless coursier has repositories of its own."""
    path = f"{env.get('HOME') or os.path.expanduser('~')}/.m2/settings.xml"
    if env.get("COURSIER_REPOSITORIES") or not os.path.isfile(path):
        return {}
    settings = ElementTree.parse(path)

    def value(element: Element, key: str) -> str:
        text = element.findtext(f"{{*}}{key}", "").strip()
        return re.sub(r"\$\{env\.(\w+)\}", lambda found: env.get(found[1], ""), text)

    for mirror in settings.iterfind(".//{*}mirror"):
        mirrored = {name.strip() for name in value(mirror, "mirrorOf").split(",")}
        if mirrored & {"central", "*", "external:*"} and "!central" not in mirrored:
            variables = {"COURSIER_REPOSITORIES": value(mirror, "url")}
            for server in settings.iterfind(".//{*}server"):
                password = value(server, "password")
                is_usable = password and not password.startswith("{")  # only Maven can read an encrypted one
                if is_usable and value(server, "id") == value(mirror, "id") and not env.get("COURSIER_CREDENTIALS"):
                    host = urlsplit(value(mirror, "url")).hostname
                    variables["COURSIER_CREDENTIALS"] = f"{host} {value(server, 'username')}:{password}"
            return variables
    return {}


def proxy_properties(env: Mapping[str, str]) -> list[str]:
    """A JVM does not read the usual variables."""
    given = {
        scheme: env.get(f"{scheme}_proxy", env.get(f"{scheme.upper()}_PROXY")) for scheme in ("http", "https", "no")
    }
    proxies, properties = {scheme: value for scheme, value in given.items() if value}, []
    for scheme in sorted(proxies.keys() - {"no"}):
        proxy = urlsplit(proxies[scheme] if "//" in proxies[scheme] else f"//{proxies[scheme]}")
        properties += [f"-D{scheme}.proxyHost={proxy.hostname}", f"-D{scheme}.proxyPort={proxy.port or 80}"]
    if properties and "no" in proxies:
        properties.append("-Dhttp.nonProxyHosts=" + "|".join(f"*{host.strip()}" for host in proxies["no"].split(",")))
    if properties:
        properties.append("-Daether.connector.http.useSystemProperties=true")
    return properties


def install(prefix: str, cache: str, *artifacts: str) -> int:
    if malformed := [each for each in artifacts if len(list(filter(None, each.split(":")))) != 3]:
        print(f"{malformed[0]} is not group:name:version.")
        return 1
    resolver, properties = f"{prefix}/resolver", proxy_properties(os.environ)
    os.makedirs(resolver)
    with open(f"{resolver}/pom.xml", "w") as pom:
        pom.write(_POM)
    print("progress: fetching coursier", flush=True)
    maven = ["mvn", "-B", "-q", *properties, _COPY, f"-DoutputDirectory={resolver}"]
    done = subprocess.run(maven, cwd=resolver, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(next((line for line in done.stdout.split("\n") if "[ERROR]" in line), done.stdout)[:550])
        return 1
    print(f"progress: fetching {', '.join(artifacts)}", flush=True)
    source = os.path.join(os.path.dirname(__file__), "Fetch.java")
    variables = coursier_variables(os.environ)
    mirror = variables.get("COURSIER_REPOSITORIES", "")
    java = ["java", *properties, "-cp", f"{resolver}/*", source, f"{prefix}/lib", f"{cache}/coursier", mirror]
    done = subprocess.run(
        [*java, *artifacts],
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print("\n".join(line for line in done.stdout.split("\n") if not line.startswith("SLF4J"))[:550])
    shutil.rmtree(resolver)
    return done.returncode


if __name__ == "__main__":
    try:
        sys.exit(install(*sys.argv[1:]))
    except (OSError, SyntaxError, ValueError) as error:
        sys.exit(f"{error}.")
