"""Perl and Ruby that is only plain calls, against what the real programs do."""

import shlex
import shutil
from fnmatch import fnmatch

import pytest

from tests.needs import need

PERL = """
unlink "README.md", 'docs/guide.md', "missing" or die "no: $!"
my $path = "docs/new"; open(my $out, ">", $path) or die; print $out "a\\n"; close $out
open F, ">>", "README.md"; print F 1; open(my $in, "<", "config.json")
use strict; use File::Copy; copy("README.md", "docs"); copy "README.md", "tests/copy"; move("notes.txt", "archive")
use File::Path qw(make_path remove_tree); make_path("a/b", "c"); remove_tree("archive")
mkdir "new", 0755; rename "README.md", "new/README.md"
use File::Spec; open my $h, ">", File::Spec->catfile("src", "docs-link", "a")
use File::Temp qw(tempfile); my ($h, $p) = tempfile("partXXXX", DIR => "docs", SUFFIX => ".txt"); rename $p, "kept"
use File::Temp qw(tempfile tempdir); tempfile("hereXXXX"); tempdir(DIR => "docs"); tempfile()
use File::Temp; my $t = File::Temp->new(DIR => "archive", UNLINK => 0); open my $h, ">", $t->filename
"""
RUBY = """
File.write("docs/new", "a"); File.binwrite 'README.md', File.read("config.json"); File.delete("notes.txt")
path = File.join("docs", "guide.md"); File.open(path, "a") { |f| f.puts 1 }; File.open("README.md") { |f| p f.read }
require "fileutils"; FileUtils.cp "README.md", "docs"; FileUtils.mv("notes.txt", "moved"); FileUtils.touch "stamp"
require "fileutils"; FileUtils.mkdir_p "a/b"; FileUtils.rm_rf("archive"); FileUtils.safe_unlink("README.md")
require "fileutils"; FileUtils.cp("README.md", "docs/"); FileUtils.mkdir_p("a/b/"); FileUtils.rm_rf("archive/")
Dir.mkdir "new"; File.rename "README.md", "new/README.md"
require "tmpdir"; puts Dir.mktmpdir("job", "docs"); Dir.mktmpdir { |d| File.write(File.join(d, "a"), 1) }
require "tempfile"; t = Tempfile.create("part", "archive"); File.write(t.path, "x"); t.close; Tempfile.new
"""


def command_for(program, code):
    return f"{program} -e {shlex.quote(code)}"


@pytest.mark.parametrize(
    ("program", "code"),
    [(program, code) for program, text in (("perl", PERL), ("ruby", RUBY)) for code in text.strip().splitlines()],
)
def test_plain_calls_write_what_the_real_program_writes(project, program, code):
    need(shutil.which(program), program)
    project.sh("mkdir ../scratch")
    command, before = f"TMPDIR={project.base}/scratch {command_for(program, code)}", project.snapshot()
    predicted = {path for path in project.written(command) if not path.startswith("/")}
    project.sh(command)
    after = project.snapshot()
    changed = {path for path in before | after if before.get(path) != after.get(path) and "../scratch" not in path}
    assert all(any(fnmatch(path, pattern) for pattern in predicted) for path in changed)
    assert {path for path in predicted if "*" not in path} <= changed
    assert changed and project.judge(command).opaque == [program]


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("perl", 'chdir "docs"; unlink "guide.md"'),
        ("perl", 'my $p = "src/a"; $p = "docs/a"; mkdir $p'),
        ("perl", 'mkdir "src/" . "../a"'),
        ("perl", 'mkdir "src/$ARGV[0]"'),
        ("perl", 'print "${\\ unlink q(a)}"'),
        ("perl", 'mkdir "src/a" or unlink $0'),
        ("perl", 'open F, ">docs/a"'),
        ("perl", 'open my $h, "|-", "rm README.md"'),
        ("perl", 'use Local; mkdir "src/a"'),
        ("perl", 'use File::Temp qw(tempfile); tempfile("../aXXXX", DIR => "src")'),
        ("perl", 'use File::Temp; File::Temp->new(TEMPLATE => "aXXXX")'),
        ("perl", 'print "$x::y[unlink q(README.md)]"; mkdir "src/a"'),
        ("perl", """print "$x'y[unlink q(README.md)]"; mkdir "src/a" """),
        ("perl", """print F'A; unlink "README.md"; #'"""),
        ("perl", "use File::Temp qw(tempdir); mkdir tempdir => 0755"),
        ("perl", 'use File::Temp qw(tempfile); tempfile(UNLINK => close F, DIR => "docs")'),
        ("perl", 'use File::Temp qw(tempdir); tempdir(DIR => "docs", SUFFIX => ".log")'),
        ("perl -n", 'open F, ">", "src/c/x"; rename "src/docs-link", "src/c"'),
        ("perl -F'/a/);unlink(q(README.md));split(/b/'", "print"),
        ("perl -MLocal", 'mkdir "src/a"'),
        ("ruby", 'Dir.chdir("docs") { File.write("a", 1) }'),
        ("ruby", 'File.write("src/" "../a", 1)'),
        ("ruby", 'File.write("src/#{ARGV[0]}", 1)'),
        ("ruby", 'f = "docs/a"; File.open("src/app.py") { |f| p f }; File.delete(f)'),
        ("ruby", 'File.write(File.read("notes.txt"), 1)'),
        ("ruby", 'File.open("README.md", "r+")'),
        ("ruby", 'Tempfile.new("a", ENV["OUT"])'),
        ("ruby", 'puts File.open ("README.md"), "w"'),
        ("ruby", 'x = "src/a"; f = File.open("notes.txt"); f.read(6, x); File.write(x, 1)'),
        ("ruby -xdocs", 'File.write("src/a", 1)'),
        ("ruby -W0Cdocs", 'File.write("src/a", 1)'),
        ("ruby -r./local", 'File.write("src/a", 1)'),
    ],
)
def test_anything_more_leaves_all_of_the_code_unresolved(shared, program, code):
    verdict = shared.judge(command_for(program, code))
    assert verdict.unresolved and not verdict.findings


@pytest.mark.parametrize("variables", ["TMPDIR=docs", "TMPDIR=gone TMP=docs"])
def test_the_temporary_folder_may_lie_in_the_project(shared, variables):
    assert shared.refused(f"{variables} ruby -rtmpdir -e Dir.mktmpdir") == {"docs/*"}


@pytest.mark.parametrize(
    "code",
    [
        'use File::Spec; unlink File::Spec->catdir("src/docs-link", ".")',
        'rename "src/docs-link", "src/a"; unlink "src/a/"',
    ],
)
def test_a_link_that_may_or_may_not_be_followed_is_unresolved(shared, code):
    assert shared.judge(command_for("perl", code)).unresolved
