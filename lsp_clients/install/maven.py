"""Installs Maven artifacts into PREFIX/lib: maven.py PREFIX CACHE GROUP:NAME:VERSION...

Scala's tools expect coursier's resolution, in which the highest version wins. Maven only fetches coursier.
"""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from defusedxml import ElementTree

_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>lspan</groupId><artifactId>resolver</artifactId>
<version>1</version><dependencies><dependency><groupId>io.get-coursier</groupId><artifactId>interface</artifactId>
<version>1.0.28</version></dependency></dependencies></project>"""
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_SETTINGS = os.path.expanduser("~/.m2/settings.xml")


def mirror() -> str:
    """Maven's mirror of the central repository, unless coursier has been given repositories of its own."""
    if os.environ.get("COURSIER_REPOSITORIES") or not os.path.isfile(_SETTINGS):
        return ""
    for each in ElementTree.parse(_SETTINGS).iterfind(".//{*}mirror"):
        mirrored = {name.strip() for name in each.findtext("{*}mirrorOf", "").split(",")}
        if mirrored & {"central", "*", "external:*"} and "!central" not in mirrored:
            return str(each.findtext("{*}url", "")).strip()
    return ""


def proxy_properties() -> list[str]:
    """A JVM does not read the usual variables."""
    proxies, properties = getproxies_environment(), []
    for scheme in {"http", "https"} & proxies.keys():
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
    resolver, properties = f"{prefix}/resolver", proxy_properties()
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
    java = ["java", *properties, "-cp", f"{resolver}/*", source, f"{prefix}/lib", f"{cache}/coursier", mirror()]
    done = subprocess.run([*java, *artifacts], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print("\n".join(line for line in done.stdout.split("\n") if not line.startswith("SLF4J"))[:550])
    shutil.rmtree(resolver)
    return done.returncode


if __name__ == "__main__":
    try:
        sys.exit(install(*sys.argv[1:]))
    except (OSError, SyntaxError, ValueError) as error:
        sys.exit(f"{error}.")
