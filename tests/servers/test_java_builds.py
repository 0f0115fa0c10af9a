"""What the jdtls driver reads from a build before and after its import."""

from types import SimpleNamespace

import pytest

from lsp_clients.servers.jdtls_builds import gradle_error
from lsp_clients.servers.jdtls_releases import release_for_tests
from tests.harness.support import write

FILES = SimpleNamespace(build_files={"build.gradle": SimpleNamespace(in_project=True)})


async def test_a_failed_gradle_import_has_the_wrappers_message_without_credentials(tmp_path):
    said = "FAILURE\n* What went wrong:\nCould not GET https://ann:secret@localhost/x\n> refused\n* Try:\nagain"
    write(tmp_path, {"gradlew": f"echo '{said}'; exit 1"})
    reason = await gradle_error(FILES, str(tmp_path), {"PATH": "/usr/bin:/bin"})
    assert reason == "Could not GET https://localhost/x > refused"


async def test_a_failed_gradle_import_with_no_script_names_the_distribution(tmp_path):
    write(tmp_path, {"gradle/wrapper/gradle-wrapper.properties": "distributionUrl=file\\:/no/gradle-9.2.1-bin.zip\n"})
    assert "gradle-9.2.1-bin.zip" in await gradle_error(FILES, str(tmp_path), {})


@pytest.mark.parametrize(
    ("scripts", "release"),
    [
        ({"pom.xml": "<testRelease>11</testRelease><testRelease>17</testRelease><testRelease>25</testRelease>"}, 17),
        ({"pom.xml": "<testRelease>17</testRelease>", "app/pom.xml": "<testSource>1.8</testSource>"}, 8),
        ({"app/pom.xml": "<execution><id>default-testCompile</id><release>11</release></execution>"}, 11),
        ({"app/build.gradle.kts": "tasks.compileTestJava {\n  options.release.set(17)\n}"}, 17),
        ({"pom.xml": "<!-- <testRelease>17</testRelease> -->", "lib/pom.xml": "<testRelease>17</testRelease>"}, 0),
    ],
)
def test_the_release_of_a_modules_tests(scripts, release):
    assert release_for_tests(scripts, "app", 21) == release
