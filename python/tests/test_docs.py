import doctest
import os
import re
import shutil
import subprocess


def test_the_manual_runs(root, command, tmp_path, monkeypatch):
    """Runs each Python and shell session in order, and writes each Go file that names itself."""
    shutil.copytree(root / "examples/rings", tmp_path / "examples/rings")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{command.parent}{os.pathsep}{os.environ['PATH']}")
    page, names, ran = root / "docs/python.md", {}, set()
    for language, text in re.findall(r"```([\w-]+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        ran.add(language)
        if language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert doctest.DocTestRunner().run(session, clear_globs=False).failed == 0
            names = session.globs
        elif language == "go":
            (tmp_path / text.split()[1]).write_text(text)
        elif language == "shell-session":
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                assert subprocess.check_output(line, shell=True, text=True) == shown
    assert ran == {"sh", "pycon", "go", "shell-session"}
