"""Programs that are seldom installed, so that their cases cannot be labelled by running them."""

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine

PYTHON = {"src/app.py", "src/util.py", "src/vendor/lib.py", "tests/test_app.py"}
NODE = {"package.json", "package-lock.json"}
REMOVED = {"README.md"}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("ruff format", PYTHON),
        ("python -m black -l 100 .", PYTHON),
        ("ruff check --fix src --exclude vendor", {"src/app.py", "src/util.py"}),
        ("ruff format --diff .", set()),
        ("npx prettier@3 -w .", {"README.md", "config.json", "docs/guide.md", "archive/pentest-2026-03.md"}),
        ("prettier --write 'docs/**/*.{md,js}' src/app.py", {"docs/guide.md"}),
        ("gofmt -w .", set()),
        ("cargo fmt", set()),
        ("sed -i '' s/a/b/ README.md", REMOVED),
        ("sed -i .bak s/a/b/ README.md", {"README.md", "README.md.bak"}),
        ("gsed -i s/a/b/ README.md", REMOVED),
        ("sed -E -i '' -e s/a/b/ README.md", REMOVED),
        ("sed -i'docs/*.old' s/a/b/ README.md", {"README.md", "docs/README.md.old"}),
        ("npm i left-pad", NODE),
        ("npm rm x", NODE),
        ("npm install", set()),
        ("npm ci", set()),
        ("npm i -g x", set()),
        ("npm run format", set()),
        ("pnpm add -D x", {"package.json", "pnpm-lock.yaml"}),
        ("yarn remove x", {"package.json", "yarn.lock"}),
        ("npm --prefix src i x", {f"src/{n}" for n in NODE}),
        ("uv add x", {"pyproject.toml", "uv.lock"}),
        ("uv sync", set()),
        ("poetry remove x", {"pyproject.toml", "poetry.lock"}),
        ("pip install x", set()),
        ("cargo add x", {"Cargo.toml", "Cargo.lock"}),
        ("go get x", {"go.mod", "go.sum"}),
        ("go mod tidy", {"go.mod", "go.sum"}),
        ("bundle add x", {"Gemfile", "Gemfile.lock"}),
        ("go build -o bin/x ./cmd", {"bin/x"}),
        ("go test -coverprofile=c.out ./...", {"c.out"}),
        ("go build ./...", set()),
        ("gcc -Wall -c a.c", {"a.o"}),
        ("cc a.c -oout", {"out"}),
        ("wget -qO- http://x/a", set()),
        ("wget -P docs http://x/a.zip?v=1", {"docs/a.zip"}),
        ("scp host:a.txt docs", {"docs/a.txt"}),
        ("scp README.md host:", set()),
        ("gh release download -D docs", {"docs/**"}),
        ("gh pr checkout legacy", REMOVED),
        ("gh pr view 1", set()),
        ("curl x | tar xz -C docs", {"docs/**"}),
        ("sqlite3 a.db 'select \"delete\" from t' .tables", set()),
        ("sqlite3 a.db 'with x as (select 1) delete from t'", {"a.db"}),
        ("sqlite3 -readonly a.db 'drop table t'", set()),
        ("vim -es -c '%s/a/b/ | wq' README.md", REMOVED),
        ("vim -es -c q README.md", set()),
        ("fd -e md . docs -x rm", {"docs/guide.md"}),
        ("parallel rm ::: README.md", REMOVED),
        ("7z a x.7z docs", {"x.7z"}),
        ("ast-grep run -p a -r b -U tests", {"tests/test_app.py"}),
        ("isort -w 88 tests", {"tests/test_app.py"}),
        ("ruff check --fix missing", {"missing"}),
        ("ffmpeg -i a.mp4 -movflags +faststart -q:v 2 o.mp4", {"o.mp4"}),
        ("convert a.png PNG32:o.png; convert a.png -format %w info:", {"o.png"}),
        ("pytest --cov-report=html:docs --cov-report term:skip-covered --cov-report xml:c.xml", {"docs/**", "c.xml"}),
        ("coverage html -d docs; coverage xml -o c.xml", {"docs/**", "c.xml"}),
        ("ar -cr l.a a.o; ar t m.a", {"l.a"}),
        ("pdftotext a.pdf", {"a.txt"}),
        ("yarn run prettier -w README.md", REMOVED),
        ("node node_modules/prettier/bin/prettier.cjs -w README.md", REMOVED),
        ("npm i --package-lock-only; npm uninstall --help", {"package-lock.json"}),
        ("uv python pin 3.12", {".python-version"}),
        ("git lfs track '*.bin'", {".gitattributes"}),
        ("tmux new -d -s a 'rm README.md'", REMOVED),
        ("npx concurrently 'rm README.md' true", REMOVED),
        ("hyperfine --export-json b.json 'rm README.md'", {"b.json", "README.md"}),
        ("rg -l --max-depth 1 old src | xargs rm", {"src/app.py", "src/util.py"}),
        ("rg -l -T py --iglob '*.MD' old docs src | xargs rm", {"docs/guide.md"}),
        ("find . -regextype posix-extended -regex '.*/(README|x).md' -delete", REMOVED),
        ("find README.md -perm -u+r -uid -99999999 -delete", REMOVED),
        (
            "tar cf /tmp/writeguard-a.tar --exclude=vendor --exclude=*link src; cd docs; tar xf /tmp/writeguard-a.tar",
            {"/tmp/writeguard-a.tar", "docs/src", "docs/src/app.py", "docs/src/util.py"},
        ),
        ("zstd README.md", {"README.md.zst"}),
        ("apply_patch <<E\n*** Begin Patch\n*** Delete File: README.md\n*** End Patch\nE", REMOVED),
    ],
)
def test_writes(shared, command, paths):
    assert shared.written(command) == paths


@pytest.mark.parametrize(
    "wrapper",
    [
        "sudo -u root",
        "doas",
        "uv run --with x",
        "uv run --",
        "poetry run",
        "npx -y",
        "pnpm exec",
        "npm exec --",
        "bunx",
        "corepack pnpm exec",
        "mise exec node@20 --",
        "mise x --",
        "doppler run -p a --",
        "rtk",
        "rtk proxy",
        "fnm exec --using 20",
        "direnv exec .",
        "conda run -n e",
        "bundle exec",
        "watch -n1",
        "busybox",
        "writeguard run --",
    ],
)
def test_wrappers(shared, wrapper):
    assert shared.written(f"{wrapper} /opt/any/bin/rm README.md") == REMOVED


def test_a_formatter_leaves_out_what_it_ignores(project):
    project.write(".gitignore", "build/\n")
    project.write("build/generated.py")
    project.write("pyproject.toml", '[tool.ruff]\nextend-exclude = ["src/vendor"]\n')
    assert project.decision("ruff format .") == "allow"
    assert project.refused("black .") == {"src/vendor/lib.py"}


def test_a_workspace_package_is_found_by_its_name(project):
    project.write("src/web/package.json", '{"name": "@app/web"}')
    project.write("pnpm-lock.yaml")
    project.write("pnpm-workspace.yaml", "packages:\n  - src/*\n")
    project.sh("git add -A")
    assert project.written("pnpm --filter web add x") == {"src/web/package.json", "pnpm-lock.yaml"}
    assert project.written("pnpm --filter @app/web exec prettier -w a.js") == {"src/web/a.js"}


def test_an_archive_on_disk_is_judged_by_its_members(project):
    project.sh("tar czf ../in.tgz tests; tar czf ../out.tgz docs; python3 -m zipfile -c ../out.zip docs")
    assert project.refused("tar xzf ../in.tgz") == set()
    assert project.refused("tar xzf ../out.tgz") == project.refused("unzip -o ../out.zip") == {"docs/guide.md"}


def test_a_program_declared_in_the_policy(project):
    project.set_policy(
        '[programs."gen model"]\nwrites = "last"\nvalues = ["-c"]\noutput = ["-o|--out"]\nunless = ["--dry-run"]'
    )
    commands = (
        "gen model a docs/x -c b",
        "gen model --out=docs/x",
        "gen model a docs/x --dry-run",
        "gen model docs/x src/y",
        "gen other a docs/x",
    )
    assert list(map(project.refused, commands)) == [{"docs/x"}, {"docs/x"}, set(), set(), set()]


@pytest.mark.parametrize(
    ("command", "narrower"),
    [
        ("ruff -q format . --line-length 99 docs", ["ruff", "format", "-q", "--line-length", "99", "src", "./-n"]),
        ("uv run black README.md", ["black", "src", "./-n"]),
        ("prettier -w '**/*.md' '!docs'", ["prettier", "-w", "!docs", "src", "./-n"]),
        ("go fmt ./...", ["gofmt", "-w", "src", "./-n"]),
        ("cargo fmt", None),
    ],
)
def test_a_formatter_can_be_given_other_paths(shared, command, narrower):
    writes = analyse_command(command, str(shared.root), Machine(shared.environment)).writes
    assert writes and all(write.formatter.command_for(["src", "-n"]) == narrower for write in writes)


def test_a_report_and_an_edit_are_no_formatters_writes(shared):
    command = "eslint -o report . ; sd a b README.md; ast-grep -p a -r b -U docs"
    writes = analyse_command(command, str(shared.root), Machine(shared.environment)).writes
    assert [write.formatter for write in writes] == [None, None, None]


def test_a_formatter_leaves_out_tracked_files_that_are_ignored(project):
    project.write(".gitignore", "vendor/\n")
    assert project.written("ruff format") == PYTHON - {"src/vendor/lib.py"}
    assert project.written("ruff format src/vendor") == {"src/vendor/lib.py"}


def test_a_formatter_declared_in_the_policy(project):
    project.write("node_modules/a/a.md")
    project.set_policy('[programs.tidy]\nwrites = "all"\nkinds = [".md"]\ndefault = ["."]\nexclude = ["--skip"]')
    assert project.refused("tidy") == {"README.md", "docs/guide.md", "archive/pentest-2026-03.md"}
    assert project.decision("tidy --skip docs,archive --skip README.md") == "allow"
