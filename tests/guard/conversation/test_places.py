"""Pins by path and by workspace package."""

import pytest

from guard.common import GuardError
from guard.conversation.scope_names import pin_named
from guard.conversation.workspaces import packages_in
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from guard.policy.pin import Pins

POLICY = 'allow = ["*", "!/archive/", "!/packages/vue/gen/"]\noutside = ["~/notes/"]\n'


@pytest.fixture
def monorepo(project):
    project.set_policy("", base=POLICY)
    project.write("pnpm-workspace.yaml", "packages:\n  - 'packages/*'  # all\n")
    project.write("packages/vue/package.json", '{"name": "vue"}')
    project.write("packages/vue-compat/package.json", '{"name": "@vue/compat"}')
    return project


def pinned(project, *layers, cwd="."):
    policy, folder = load_policy(str(project.root)), str(project.root / cwd)
    return Boundary(policy, folder, Pins([pin_named(policy, folder, words.split(), "it") for words in layers]))


def open_among(boundary, paths, **settings):
    return [path for path in paths.split() if boundary.rule(f"{boundary.home}/{path}", **settings).is_allowed]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "package.json": '\ufeff{"scripts": {}, "workspaces": ["{apps,libs}/*", "!libs/old"]}',
                "apps/a/package.json": '{"name": "a"}',
                "libs/b/package.json": '{"name": "@x/b"}',
                "libs/old/package.json": '{"name": "old"}',
            },
            {"a": "apps/a", "@x/b": "libs/b"},
        ),
        (
            {"package.json": '{"workspaces": {"packages": ["./p/*/"]}}', "p/a/package.json": '{"name": "a"}'},
            {"a": "p/a"},
        ),
        (
            {
                "web/pnpm-workspace.yaml": "packages: ['p/**', '!**/test/**']\r\n",
                "web/p/x/a/package.json": '{"name": "a"}',
                "web/p/x/a/test/f/package.json": '{"name": "fixture"}',
                "web/p/x/a/node_modules/d/package.json": '{"name": "d"}',
            },
            {"a": "web/p/x/a"},
        ),
        (
            {
                "pyproject.toml": '[project]\nname = "top"\n[tool.uv.workspace]\nmembers = ["p/*"]\nexclude = ["p/b"]',
                "p/a/pyproject.toml": '[project]\nname = "a"',
                "p/b/pyproject.toml": '[project]\nname = "b"',
            },
            {"top": "", "a": "p/a"},
        ),
        (
            {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]', "crates/a/Cargo.toml": '[package]\nname = "a-rs"'},
            {"a-rs": "crates/a"},
        ),
        (
            {
                "go.work": 'go 1.22\nuse ./a // one\nuse (\n\t"./b c"\n\t// ./d\n)\n',
                "a/go.mod": "module example.com/a\n",
                "b c/go.mod": "module b",
                "d/go.mod": "module d",
            },
            {"example.com/a": "a", "b": "b c"},
        ),
        ({"go.mod": "module whole", "Cargo.toml": '[package]\nname = "whole"'}, {}),
        (
            {
                ".git/HEAD": "",
                ".gitignore": "/copy/",
                "services/a/go.mod": "module example.com/a\r\n",
                "services/a/testdata/go.mod": "module fixture",
                "copy/go.mod": "module ignored",
            },
            {"example.com/a": "services/a"},
        ),
        (
            {
                "Cargo.toml": '[package]\nname = "top"\n[workspace]\nexclude = ["x"]\n'
                '[dependencies]\na = {path = "c/a"}\nx = {path = "x/y"}\nfar = {path = "../far"}\nserde = "1"',
                "c/a/Cargo.toml": '[package]\nname = "a"\n[target."cfg(unix)".dev-dependencies.b]\npath = "../b"',
                "c/b/Cargo.toml": '[package]\nname = "b"\n[dependencies]\ntop = {path = "../.."}',
                "x/y/Cargo.toml": '[package]\nname = "x"',
            },
            {"top": "", "a": "c/a", "b": "c/b"},
        ),
        (
            {
                "settings.gradle": "rootProject.name = 'top'\ninclude 'app',\n  ':core:data' // include 'old'\n"
                "include(':ui')\nproject(':ui').projectDir = new File(rootDir, 'libs/ui')\nincludeBuild 'logic'\n"
                "project(':app').name = 'main'",
                "logic/settings.gradle.kts": 'include("plugins")',
                **{f"{folder}/build.gradle": "" for folder in ("app", "core/data", "libs/ui", "old", "logic/plugins")},
            },
            {"top": "", "main": "app", "core:data": "core/data", "ui": "libs/ui"}
            | {"logic": "logic", "plugins": "logic/plugins"},
        ),
        (
            {
                "settings.gradle.kts": 'rootProject.name = "top"\nfile("m").list().forEach { include("m:$it") }',
                "m/a/build.gradle.kts": "",
            },
            {"top": "", "m:a": "m/a"},
        ),
        (
            {
                "pom.xml": '\ufeff<project xmlns="urn:pom"><artifactId>top</artifactId><modules><module>a</module>'
                "<!-- <module>old</module> --></modules><profiles><profile><modules><module>b/other.xml</module>"
                "</modules></profile></profiles></project>",
                "a/pom.xml": "<project><parent><artifactId>top</artifactId></parent><artifactId>a-jar</artifactId>"
                "</project>",
                "b/other.xml": "<project><artifactId>b</artifactId><name>S&oslash;ren</name></project>",
                "old/pom.xml": "<project><artifactId>old</artifactId></project>",
            },
            {"top": "", "a-jar": "a", "b": "b"},
        ),
        (
            {
                "Cargo.toml": '[package]\nname = "top"\n[patch.crates-io]\nz = {path = "third/z"}',
                "third/z/Cargo.toml": '[package]\nname = "z"',
                "tools/go.mod": "module (\n\texample.com/tools\n)\n",
            },
            {"top": "", "z": "third/z", "example.com/tools": "tools"},
        ),
        (
            {"src/App/Acme.App.csproj": "<Project/>", "test/T/Acme.Tests.fsproj": "<Project/>"},
            {"Acme.App": "src/App", "Acme.Tests": "test/T"},
        ),
        (
            {
                "deno.jsonc": '{"workspace": {"members": ["./p/*",]}, // all\n}',
                "p/a/deno.json": '{"name": "@x/a"}',
                "p/b/package.json": '{"name": "b-npm"}',
                "p/c/deno.json": "{}",
                "p/docs/README.md": "",
            },
            {"@x/a": "p/a", "b-npm": "p/b", "c": "p/c"},
        ),
    ],
)
def test_packages_are_found(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert {package.name: package.folder for package in packages_in(str(tmp_path))} == expected


def test_a_bounded_search_takes_the_shallowest_projects(tmp_path):
    for name in ("a/b/c/Deep.csproj", "z/Near.csproj"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    assert [package.name for package in packages_in(str(tmp_path), most_folders=3)] == ["Near"]


@pytest.mark.parametrize("word", ["vue", "Vue", "packages/vue", "./packages/vue/", "/packages/vue"])
def test_a_pin_leaves_what_the_policy_allows_below_it(monorepo, word):
    boundary = pinned(monorepo, word)
    paths = "packages/vue/a packages/vue/gen/a packages/vue-compat/a README.md __pycache__/a"
    assert open_among(boundary, paths) == ["packages/vue/a", "__pycache__/a"]
    assert [boundary.rule(path).is_allowed for path in (f"{monorepo.home}/notes/a", "/tmp/a")] == [False, True]
    assert boundary.writable() == "/packages/vue/ (not /packages/vue/gen/)"


def test_several_names_add_up_and_several_pins_narrow(monorepo):
    paths = "packages/vue/a packages/vue-compat/a docs/a docs/guide.md"
    assert open_among(pinned(monorepo, "@vue/compat docs/guide.md"), paths) == paths.split()[1::2]
    nested = pinned(monorepo, "packages", "vue docs")
    assert open_among(nested, paths) == ["packages/vue/a"] and nested.writable().startswith("/packages/vue/ (")
    assert pinned(monorepo, "vue", "docs").writable() == pinned(monorepo, "archive").writable() == "nothing"


def test_a_pin_opens_nothing_that_the_policy_does_not(project):
    project.set_policy("", base='allow = ["/src/lib/", "*.md"]')
    boundary = pinned(project, "src")
    assert open_among(boundary, "src/a src/lib/a src/a.md README.md") == ["src/lib/a", "src/a.md"]
    assert boundary.writable() == "/src/lib/ *.md in /src/"


def test_the_lock_file_is_open_only_to_its_package_manager(monorepo):
    boundary, paths = pinned(monorepo, "vue"), "pnpm-lock.yaml docs/pnpm-lock.yaml uv.lock package.json"
    assert open_among(boundary, paths, programs=["pnpm"]) == ["pnpm-lock.yaml"]
    assert open_among(boundary, paths, programs=["sed"]) == []


def test_the_package_at_the_top_does_not_hold_the_others(project):
    project.set_policy("", base='allow = ["*"]')
    project.write("Cargo.toml", '[package]\nname = "top"\n[workspace]\nmembers = ["a", "b"]')
    for name in "ab":
        project.write(f"{name}/Cargo.toml", f'[package]\nname = "{name}"')
    assert open_among(pinned(project, "top"), "src/x a/x b/x") == ["src/x"]
    assert open_among(pinned(project, "a top"), "src/x a/x b/x") == ["src/x", "a/x"]


def test_a_package_does_not_hold_those_inside_it(project):
    project.set_policy("", base='allow = ["*"]')
    for folder in ("a", "a/b"):
        project.write(f"{folder}/go.mod", f"module example.com/{folder}")
    assert open_among(pinned(project, "example.com/a"), "a/x a/b/x src/x") == ["a/x"]


def test_a_malformed_manifest_is_named(project):
    project.write("pom.xml", "<project><modules>")
    with pytest.raises(GuardError, match=r"pom\.xml is malformed"):
        packages_in(str(project.root))


def test_a_named_scope_wins_over_a_path(project):
    project.set_policy('[scopes.docs]\nallow = ["/archive/"]')
    assert open_among(pinned(project, "docs"), "docs/a archive/a src/a") == ["archive/a", "src/a"]
    assert open_among(pinned(project, "./archive"), "docs/a archive/a src/a") == ["archive/a"]


@pytest.mark.parametrize(
    ("word", "told"),
    [("veu", "Nearest: vue"), ("packages/veu", "Nearest: packages/vue"), ("compat", "@vue/compat"), ("..", "outside")],
)
def test_a_word_that_names_nothing_is_an_error(monorepo, word, told):
    with pytest.raises(GuardError, match=told):
        pinned(monorepo, word)


def test_a_name_that_two_packages_share_is_an_error(monorepo):
    monorepo.write("packages/other/package.json", '{"name": "vue"}')
    with pytest.raises(GuardError, match="packages/other and packages/vue"):
        pinned(monorepo, "vue")


def test_each_way_to_pin_takes_a_package_and_outlives_its_renaming(monorepo):
    assert monorepo.edit("docs/a", variables={"WRITEGUARD_SCOPE": "vue"}).returncode == 2
    assert "Writable: /packages/vue/" in monorepo.cli("scope", "use", "vue").stdout
    assert "* vue " in monorepo.cli("scope", "list").stdout
    monorepo.write("packages/vue/package.json", '{"name": "renamed"}')
    monorepo.write("packages/vue-compat/package.json", '{"name": "vue"}')
    assert monorepo.edit("packages/vue/a", variables={"WRITEGUARD_SCOPE": "vue"}).returncode == 0
    assert "outside the pinned scope, which is vue" in monorepo.edit("packages/vue-compat/a").stderr


def test_the_variable_takes_a_path_with_a_space(monorepo):
    monorepo.write("packages/my app/a")
    variables = {"WRITEGUARD_SCOPE": "packages/my app, vue"}
    paths = ["packages/my app/a", "packages/vue/a", "packages/vue-compat/a"]
    assert [monorepo.edit(path, variables=variables).returncode for path in paths] == [0, 0, 2]


def test_the_router_knows_the_packages(monorepo):
    assert "Guess: @vue/compat" in monorepo.cli("scope", "route", "fix the build of @vue/compat").stdout


def test_a_pin_that_the_top_level_voids_says_so(monorepo):
    monorepo.set_policy('[scopes.ui]\nallow = ["/packages/vue/"]', base='allow = ["/packages/"]\n')
    told = monorepo.cli("scope", "use", "ui").stdout
    assert "`/packages/` (line 1)" in told and "@scope:./packages/vue" in told
