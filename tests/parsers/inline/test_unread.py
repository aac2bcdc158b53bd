"""Code that is not read: Perl, Ruby, newer Python, and standard modules that have no model."""

import shlex

import pytest

from parsers.effects import UNSUPPORTED


def python(code):
    return f"python3 -c {shlex.quote(code)}"


@pytest.mark.parametrize(
    "command",
    [
        """perl -e 'unlink "src/$name"'""",
        """perl -MFile::Slurp -e 'write_file("src/a", 1)'""",
        """perl -pe 's/x/unlink "a"/e' README.md""",
        """perl -pe 's/x/$code/ee' README.md""",
        """perl -e 'print "@{[ unlink q(a) ]}"'""",
        """perl -e '"a" =~ /(?{ unlink "a" })/'""",
        """perl -e '$half = 4 / 2; unlink "a"; $half / 1'""",
        """perl -e '$n = $#list; # it'"'"'s\nunlink "a"; # it'"'"'s'""",
        """perl -e 'print q{"}; unlink $f; print q{"}'""",
        """perl -e 'print `rm a`'""",
        """perl -i -pe 'BEGIN { @ARGV = ("README.md") }' src/app.py""",
        """perl --future value -e 'mkdir $a'""",
        """echo 'unlink $a' > /tmp/new.pl; perl /tmp/new.pl""",
        """perl -pe 's/x/$&/ee if /y/' README.md""",
        """perl -MExtUtils::Command -e rm_rf docs""",
        """perl -Mojo -e 'f("a")->spurt(1)'""",
        """perl -e 'open(my $in, "<", "a"); open(my $out, "+<", "b")'""",
        """perl -e 'map{unlink} @ARGV' README.md""",
        """perl -ne print 'rm README.md|'""",
        """ruby -run -e rm -- -rf docs""",
        """ruby -rrake -e 'sh "make clean"'""",
        """ruby -e 'File::new("a", "w")'""",
        """ruby -e 'IO.read("|rm a")'""",
        """ruby -e 'File.write(ARGV[0], 1)'""",
        """ruby -e 'puts "#{File.delete("a")}"'""",
        """ruby -e 'mark = ?"; File.delete(f); mark = ?"'""",
        """ruby -e 'File.send("wri" + "te", "a", 1)'""",
        python("type Name = str\nopen('src/a', 'w'); print(1 +)"),
        python("import mailbox; mailbox.mbox('inbox').add('text')"),
        python("from zipapp import create_archive; create_archive('src', 'app.pyz')"),
        python("import venv; venv.EnvBuilder().create('tools')"),
        python("import os; os.chflags('README.md', 0)"),
    ],
)
def test_code_that_could_write_is_unresolved(shared, command):
    assert {item.reason for item in shared.judge(command).unresolved} == {UNSUPPORTED}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("perl -pi -e 's/open/close/g; s{`rm`}{system}; s|a/link|${1}b|' src/app.py", {"src/app.py"}),
        ("perl -0777 -i.bak -pe 's/unlink\\(/remove(/ if /import/' src/app.py", {"src/app.py", "src/app.py.bak"}),
        ("""perl -ne 'print "open: $_" if /rename|mkdir/; close ARGV if eof' README.md""", set()),
        ("perl -MJSON::PP -e 'print decode_json(<STDIN>)->{name}'", set()),
        ("""ruby -ryaml -e 'YAML.safe_load(File.read("docs/open-write.yml")); puts "no need to delete"'""", set()),
        ("""ruby -C src -i -pe '$_.sub!(/open/, "write")' app.py""", {"src/app.py"}),
        ("""perl -ne 'print $h{link} while /open/g; print if $. < 5 && m{rename}' README.md""", set()),
        ("""perl -e 'open(my $f, "<:utf8", "README.md"); print <$f>'""", set()),
        ("""ruby -e '$stdout.write "a|b".split("|").first'""", set()),
        ("perl README.md", set()),
        (python("print(t'{1}' +)"), set()),
        (python("import trace"), set()),
    ],
)
def test_other_code_is_opaque(shared, command, paths):
    assert shared.written(command) == paths and shared.judge(command).opaque


def test_a_script_on_disk_is_opaque_whatever_it_holds(project):
    project.write("tool.rb", "File.delete('README.md')")
    verdict = project.judge("ruby tool.rb")
    assert (verdict.opaque, verdict.unresolved, verdict.findings) == (["tool.rb"], [], [])


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ("from compression import zstd; zstd.open('a.zst', 'wb')", {"a.zst"}),
        ("import compression.zstd as z; z.ZstdFile('a.zst', mode='w'); z.open('README.md')", {"a.zst"}),
        ("import compression.gzip; compression.gzip.open('a.gz', 'at')", {"a.gz"}),
        ("import lzma; lzma.LZMAFile('a.xz', 'w')", {"a.xz"}),
        ("import sunau; sunau.open('a.au', 'wb'); sunau.open('b.au', 'rb')", {"a.au"}),
        ("import dbm.dumb; dbm.dumb.open('store')", {"store*"}),
        ("import pathlib; pathlib.Path('README.md').copy_into('src')", {"src/README.md"}),
    ],
)
def test_a_file_opened_for_writing_counts_in_any_module(shared, code, paths):
    assert shared.written(python(code)) == paths


@pytest.mark.parametrize("start", ["python3 -Z value -c", "node --new-limit 5 -e"])
def test_an_unknown_option_does_not_hide_the_code(shared, start):
    code = "open('a', 'w')" if "python" in start else "fs.writeFileSync('a', '')"
    assert shared.written(f"{start} {shlex.quote(code)}") == {"a"}


@pytest.mark.parametrize("call", ["open(**given)", "open(*given)", "open('docs/a', **given)", "os.mkdir(**given)"])
def test_arguments_that_are_not_known_may_be_those_that_write(shared, call):
    assert shared.decision(python(f"import json, os, sys; given = json.load(sys.stdin); {call}")) == "deny"


@pytest.mark.parametrize("call", ["print(*given)", "print(1, **given)", "'{a}'.format(**given)", "zip(*given)"])
def test_such_arguments_stop_no_call_that_cannot_write(shared, call):
    assert shared.decision(python(f"import json, sys; given = json.load(sys.stdin); {call}")) == "allow"


@pytest.mark.parametrize(
    "code",
    [
        "options = {**given}; open('README.md', **options)",
        "options = {}; options.update(given); open('README.md', **options)",
        "(lambda path, mode='r': open(path, mode))('README.md', **given)",
        "open('README.md', **({'mode': 'w'} if given else {}))",
        "import pathlib, shutil; shutil.copyfile(*map(pathlib.Path, given))",
        "open(*[word.strip() or 'r' for word in given])",
        "import os; (lambda **_: os.chdir('src'))(**({'a': 1} if given else {})); open('../README.md', 'w')",
    ],
)
def test_spread_arguments_hide_no_write(shared, code):
    assert shared.decision(python(f"import json, sys; given = json.load(sys.stdin); {code}")) == "deny"


@pytest.mark.parametrize(
    "command",
    [
        python("import glob, subprocess; (lambda *words: subprocess.run(words))('touch', *glob.glob('src/*.py'))"),
        python("import os; os.makedirs('src/x', **({'exist_ok': True} if os.getpid() > 1 else {}))"),
        """node -e 'const all = []; all.push(...fs.readdirSync("src")); for (const n of all) fs.rmSync("src/" + n)'""",
    ],
)
def test_spreading_what_is_known_stops_no_work_in_scope(shared, command):
    assert shared.decision(command) == "allow"


@pytest.mark.parametrize("path", ["README.md", "src/a"])
def test_a_function_that_is_handed_to_a_thread_is_followed(shared, path):
    code = f"import asyncio; asyncio.run(asyncio.to_thread(open, {path!r}, mode='w'))"
    assert shared.written(python(code)) == {path} and not shared.judge(python(code)).unresolved


@pytest.mark.parametrize(
    "code",
    [
        "asyncio.run(asyncio.to_thread(lambda: os.remove))('README.md')",
        "asyncio.create_task(asyncio.to_thread(lambda: None)) and os.remove('README.md')",
    ],
)
def test_a_thread_gives_its_result_or_a_task(shared, code):
    assert shared.written(python(f"import asyncio, os; {code}")) == {"README.md"}


def test_a_manager_is_entered_whichever_keywords_it_gets(shared):
    manager = "@contextlib.contextmanager\ndef out(path, **options): yield open(path, 'w', **options)\n"
    use = "with out('README.md', **({'encoding': 'utf8'} if os.getpid() > 1 else {})): pass"
    assert shared.written(python(f"import contextlib, os\n{manager}{use}")) == {"README.md"}


@pytest.mark.parametrize(
    ("code", "decision"),
    [
        ("(lambda **k: 'dry' in k or open('README.md', 'w'))(**({'dry': 1} if maybe else {}))", "deny"),
        ("(lambda f=os.remove: f('README.md'))(**({'f': print} if maybe else {}))", "deny"),
        ("os.chdir('docs' if maybe else '.'); open('src/a', 'w')", "deny"),
        ("(os.chdir if maybe else print)('src'); open('README.md', 'w')", "deny"),
        ("open('README.md', **({'mode': 'rb'} if maybe else {})).read()", "allow"),
        ("(lambda **k: k or open('README.md', 'w'))(**({'dry': 1} if maybe else {}))", "deny"),
        ("(lambda **_: os.chdir('src'))(**({'a': 1} if maybe else {})); open('a', 'w')", "allow"),
    ],
)
def test_each_choice_of_a_call_runs_from_the_same_start(shared, code, decision):
    assert shared.decision(python(f"import os; maybe = os.getpid() > 1; {code}")) == decision
