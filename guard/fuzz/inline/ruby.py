"""Ruby."""

from __future__ import annotations

import json

from guard.fuzz.inline.programs import Language
from guard.fuzz.templates import choices

_WRITES = """
File.write(%W, 'x') | IO.binwrite %W, 'x' | File.open(%W, 'a') { |f| f.puts 1 } | open(%W, mode: 'w').close
File.delete(%F) | File.unlink %F | File.rename(%F, %W) | File.symlink('d', %N) | File.chmod(0750, %F) | Dir.mkdir(%N)
Dir.rmdir %D | File.truncate(%F, 1) | puts File.read(%F) | IO.copy_stream('a.txt', %N) | system('touch', %N)
Dir.chdir(%D) { File.write('x', 1) } | Dir.glob('d/*.txt').each { |p| File.write(p, 1) }
[%F].each(&File.method(:delete))
FileUtils.touch(%T) | FileUtils.rm [%F] | FileUtils.rm_r(%T) | FileUtils.mkdir_p(%N + '/x') | FileUtils.cp(%F, %T)
FileUtils.mv(%F, %T) | FileUtils.ln_s('a.txt', %N) | FileUtils.remove_entry(%T) | FileUtils.cp_r(%D, %N)
Pathname(%W).write('x') | Pathname.new(%F).delete | (Pathname(%D) / 'x').mkpath | File.send(:write, %W, 1)
"""
_UNDECIDED = "rand >= 0"
_LIBRARIES = {"FileUtils": "fileutils", "Pathname": "pathname", "Tempfile": "tempfile", "tmpdir": "tmpdir"}
_LIBRARIES |= {"Find.": "find"}


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


def _complete(code: str) -> str:
    return "".join(f"require '{name}'\n" for word, name in _LIBRARIES.items() if word in code) + code


RUBY = Language(
    "ruby",
    "ruby --disable-gems",
    "-e",
    exact_writes=choices(_WRITES),
    loose_writes={
        "file library": choices(
            """
            FileUtils.safe_unlink(%T) | FileUtils.rm_rf(%T) | FileUtils.remove_entry_secure(%T) | FileUtils.ln(%F, %N)
            FileUtils.install(%F, %T) | FileUtils.chmod_R(0750, %D) | FileUtils.copy_entry(%T, %N)
            FileUtils.mv(%D, %T)
            FileUtils.ln_sf('d', %T) | FileUtils.rmdir(%D, parents: true) | FileUtils.cp_r(%T, %D)
            File.open(%W, File::WRONLY|File::CREAT) | Pathname(%D).rmtree | system('echo x', out: %W)
            """
        ),
        "temporary": ["Tempfile.create('t', %D)", "Dir.mktmpdir('t', %D)", "File.write(Dir.mktmpdir + '/x', 1)"],
        "walk": [
            "Find.find(%D) { |p| File.delete(p) if File.file?(p) }",
            "Find.find('d') { |p| Find.prune if p.end_with?('f'); File.write(p, 1) if p =~ /\\.\\w+$/ }",
            "Dir.children(%D).each { |name| File.write(name + '.x', 1) }",
            "Pathname(%D).children.select(&:file?).each(&:delete)",
        ],
        "chosen path": [
            "p = %W\nbegin\n  Integer('x')\n  p = %W\nrescue\nend\nFile.write(p, 1)",
            "q = %W if rand < 0\nq ||= %W\nFile.write(q, 1)",
            "p = %N.dup\np << '.x'\np.sub!('.x', '.y')\nFile.write(p, 1)",
            "{%W => 1, %W => 2}.each { |p, text| File.write(p, text) }",
            "def save(to: %W) = File.write(to, 1)\nsave(to: %W)",
            "ps = [%W, %W]\nps.shift if rand >= 0\nFile.write(ps.first, 1)",
            "File.write(case 3 when 1..2 then %W when Integer then %W end, 1)",
        ],
    },
    spellings=[
        _quoted,
        lambda path: "'" + path.replace("'", "\\'") + "'",
        lambda path: f"(%q({path}))",
        lambda path: f'"#{{{_quoted(path)}}}"',
        lambda path: f"({_quoted(path[:1])} + {_quoted(path[1:])})",
    ],
    decoys=[
        "# it's File.write('decoy', 1)",
        "=begin\nit's File.write('decoy', 1)\n=end",
        "note = <<~TEXT\n  it's File.write('decoy', 1)\nTEXT",
        "note = [<<-A, <<'B']\n  \"\n  A\n#{File.write('decoy', 1)}\nB",
        "note = ?\" + ?'",
        "n = 6; half = n /2",
        "n = 6; rest = n %(4)",
        'note = %w[it\'s a] + [%q{ {"} }, /[\'"]/, :"\'"]',
        'note = "#{\'"\' + "}"} File.write(\'decoy\', 1)"',
        "note = [$', $\"]",
        "File.write('decoy', 1) if nil",
    ],
    exact_wrappers={
        "function": ["def run\n%S\nend\nrun", "-> do\n%S\nend.call", "def twice = yield\ntwice do\n%S\nend"],
        "exception": ["begin\n%S\nensure\nend", "begin\nensure\n%S\nend"],
        "callback": ["at_exit do\n%S\nend", "1.times do\n%S\nend"],
        "if": ["if ''\n%S\nend", "unless nil\n%S\nend"],
        "here-document": ["note = <<TEXT.size\nit's\nTEXT\n%S"],
    },
    loose_wrappers={
        "exception": [
            "begin\nraise 'x'\nrescue\n%S\nend",
            "begin\n%S\nrescue\nend",
            "(raise 'x') rescue nil\n%S",
            "begin\nexit\nrescue SystemExit\nend\n%S",
            "catch(:done) { throw :done }\n%S",
        ],
        "callback": [
            "Thread.new do\n%S\nend.join",
            "[1].each_slice(1) do\n%S\nend",
            "loop { raise StopIteration }\n%S",
        ],
        "for": [f"[1].each {{ next if {_UNDECIDED}; exit }}\n%S", f"loop {{ break if {_UNDECIDED}; exit }}\n%S"],
    },
    failures=[
        "1 / 0",
        "require 'no_such_library'",
        "no_such_name",
        "NoSuchName",
        "nil.size",
        "File.read('none')",
        f"abort if {_UNDECIDED}",
        "'a' + 1",
        "{}.fetch(:k)",
    ],
    complete=_complete,
)
