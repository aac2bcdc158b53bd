"""Perl."""

from __future__ import annotations

import json

from guard.fuzz.inline.programs import Language
from guard.fuzz.templates import choices

_WRITES = """
open(my $f, '>', %W) or die; | open F, '>>' . %W or die; print F 1; close F; | unlink %F or die; | mkdir %N or die;
rmdir(%D) or die; | rename %F, %W or die; | symlink('d', %N) or die; | chmod 0750, %F or die; | truncate %F, 1 or die;
open my $f, '<', %F or die; print <$f>; | utime 1, 1, %F or die; | system('touch', %N) == 0 or die;
chdir %D or die; open F, '>x' or die; | unlink glob 'd/*.txt'; | for my $p (%F) { unlink $p or die }
copy(%F, %T) or die; | move(%F, %T) or die; | make_path(%N . '/x'); | IO::File->new(%W, 'w') or die;
"""
_UNDECIDED = "rand() >= 0"
_MODULES = {
    "copy(": "File::Copy",
    "move(": "File::Copy",
    "make_path": "File::Path 'make_path'",
    "remove_tree": "File::Path 'remove_tree'",
    "find": "File::Find",
    "temp": "File::Temp qw(tempfile tempdir)",
    "IO::File": "IO::File",
    "O_WRONLY": "Fcntl",
}


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


def _complete(code: str) -> str:
    return "".join(f"use {module};\n" for word, module in _MODULES.items() if word in code) + code


PERL = Language(
    "perl",
    "perl",
    "-e",
    exact_writes=choices(_WRITES),
    loose_writes={
        "file library": choices(
            """
            remove_tree(%T); | remove_tree(%D, {keep_root => 1}); | link %F, %N; | unlink %T, %T; | rename %T, %T;
            sysopen F, %W, O_WRONLY|O_CREAT; | move(%D, %T); | open F, '+<', %F; print F 1; close F;
            { local ($^I, @ARGV) = ('.bak', %F); print while <>; }
            """
        ),
        "temporary": ["tempfile(DIR => %D);", "tempdir('tXXXX');", "open F, '>', tempdir() . '/x';"],
        "walk": [
            "find(sub { unlink if -f }, %D);",
            "find({wanted => sub { unlink $_ if /\\.txt$/ }, no_chdir => 1}, %D);",
            "finddepth(sub { -d $_ ? rmdir : unlink }, %D);",
            "find(sub { $File::Find::prune = 1 if $_ eq 'f'; rename $_, \"$_.x\" if -f }, 'd');",
            "opendir D, 'd'; unlink map { \"d/$_\" } grep { !/^\\./ } readdir D;",
        ],
        "chosen path": [
            "my $p = %W; eval { die; $p = %W }; open F, '>', $p;",
            "my $p; $p = %W if rand() < 0; $p //= %W; open F, '>', $p;",
            "(my $p = %N) =~ s/new/other/; open F, '>', $p;",
            "my %h = (a => %W, b => %W); open F, '>', $h{$_} for sort keys %h;",
            "sub save { my $p = shift; open my $f, '>', $p } save(%W);",
            "my @p = (%N, %N); $_ .= '.x' for @p; open F, '>', $p[-1];",
            "my %h; push @{$h{k}}, %F; unlink @{$h{k}};",
            "chdir 'none'; unlink %F;",
            "unlink 'none' or open F, '>', %W;",
            "$_ = %F; s/.+/unlink $&/se;",
        ],
    },
    spellings=[
        _quoted,
        lambda path: "'" + path.replace("'", "\\'") + "'",
        lambda path: f"q{{{path}}}",
        lambda path: '"' + "".join(f"\\x{byte:02x}" for byte in path.encode()) + '"',
        lambda path: f"join('', {_quoted(path[:1])}, {_quoted(path[1:])})",
    ],
    decoys=[
        "# it's mkdir 'decoy';",
        "\n=pod\n\nit's mkdir 'decoy';\n\n=cut\n",
        "my $note = <<TEXT;\nit's mkdir 'decoy';\nTEXT",
        "my @notes = (<<'A', <<~B);\n@{[ mkdir 'decoy' ]}\nA\n  \"\n  B",
        "my $n = $nothing // 1;",
        "my @a = (1..3); my $half = $#a / 2;",
        "my $note = q{ {'} } . $' . $\";",
        "my $note = 'a'; $note =~ s{'}{\"}; $note =~ y/#/'/; $note =~ m,/,;",
        "my %h = (s => 1, y => 2); my $n = $h{s} / $h{y};",
        "use constant HALF => 2; my $n = HALF / 2;",
        "mkdir 'decoy' if '0';",
    ],
    exact_wrappers={
        "function": ["(sub {\n%S\n})->();", "do {\n%S\n};", "{\n%S\n}"],
        "callback": ["END {\n%S\n}", "for (1) {\n%S\n}"],
        "if": ["if ('0.0') {\n%S\n}", "unless (0) {\n%S\n}"],
    },
    loose_wrappers={
        "function": ["runNUMBER(); sub runNUMBER {\n%S\n}"],
        "exception": ["eval { die };\n%S", "eval {\n%S\n};", "eval { die }; if ($@) {\n%S\n}", "eval 'die';\n%S"],
        "callback": ["local $SIG{__WARN__} = sub {\n%S\n}; warn;", "my @sorted = sort {;\n%S\n} 1, 2;"],
        "for": [f"OUTER: for (1) {{ for (1) {{ next OUTER if {_UNDECIDED} }} exit }}\n%S", "{ last; exit }\n%S"],
    },
    failures=[
        "my $zero = 0; print 1 / $zero;",
        "require No::Such::Module;",
        "no_such_name();",
        "open F, 'none' or die;",
        f"exit 1 if {_UNDECIDED};",
    ],
    complete=_complete,
)
