import re
import subprocess
import sys
from typing import get_args

import pytest
from pydantic import BaseModel
from support.manual import ROOT, blocks, commands, page

import letout as api
from letout.core.settings import Settings


@pytest.mark.parametrize("guide", ["planners", "analysts"])
def test_a_guides_commands_write_the_files_that_it_names(checkout, letout, guide):
    for command in commands(guide):
        done = letout(*command)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    named = re.findall(r"`(out/\S+)`", page(guide))
    assert named and [name for name in named if not (checkout / name).exists()] == []


@pytest.mark.parametrize("name", ["README", "python", "analysts"])
def test_the_python_examples_run(checkout, name):
    code = "".join(blocks(name, "python"))
    done = subprocess.run([sys.executable, "-c", code], cwd=checkout, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and done.stdout, done.stderr


def keys_of(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {key for name, field in kind.model_fields.items() for key in (name, *keys_of(field.annotation))}
    return {key for part in get_args(kind) for key in keys_of(part)}


def test_the_references_name_every_setting_and_function():
    assert set(re.findall(r"^\| `(\w+)` \|", page("settings"), re.MULTILINE)) == keys_of(Settings)
    assert [name for name in api.__all__ if not re.search(rf"[`.]{name}[`(]", page("python"))] == []


@pytest.mark.parametrize("path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_help_does_not_import_pandas():
    code = "import sys; from letout.cli.main import application; application(); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
