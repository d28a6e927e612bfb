"""Runs a coding tool on the tasks, and judges each by its hidden test. See docs/small-models.md.

Needs Python 3.11, and python3, node, rustc, cc, a JDK and bash for the tests. The tools run
commands, and the tests run code, that a model wrote: use a container or a sandbox.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

from meter import Meter
from tools import TOOLS

TEST_SECONDS = 300  # Only ends a test that loops for ever.


@dataclass
class Task:
    id: str
    words: str
    test: str
    fix: list[list[str]]
    files: dict[str, str]
    harness: str
    test_file: str
    run: str

    def lay_out(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")

    def apply_fix(self, folder: Path) -> None:
        for name, old, new in self.fix:
            text = (folder / name).read_text("utf-8") if name in self.files else ""
            (folder / name).write_text(text.replace(old, new, 1) if old else text + new, "utf-8")

    def passes(self, folder: Path, test: str) -> bool:
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(folder, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
            Path(copy, self.test_file).write_text(self.harness.replace("TEST", test), "utf-8")
            command = ["timeout", str(TEST_SECONDS), "bash", "-c", self.run]
            ran = subprocess.run(command, cwd=copy, input=b"", capture_output=True, check=False)
            return ran.returncode == 0


@dataclass
class Result:
    solved: bool
    requests: int
    prompt_tokens: int
    generated_tokens: int
    capped: bool


def load(path: Path) -> list[Task]:
    data = tomllib.loads(path.read_text("utf-8"))
    return [Task(**data["projects"][task.pop("project")], **task) for task in data["tasks"]]


def is_sound(task: Task) -> bool:
    """Whether the task's own test is what fails at first, and the reference fix passes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        task.lay_out(folder)
        is_open = task.passes(folder, "") and not task.passes(folder, task.test)
        task.apply_fix(folder)
        sound = is_open and task.passes(folder, task.test)
    print(task.id, "ok" if sound else "UNSOUND", flush=True)
    return sound


def attempt(task: Task, tool: str, server: str, kept: Path) -> Result:
    """Leaves the project, the tool's output and the exchanges in `kept`. Resumes a run."""
    if kept.exists():
        return Result(**json.loads((kept / "result.json").read_text()))
    # Prompts name the folder, so using the same one keeps the server's prefix cache.
    folder = kept.with_name("work")
    shutil.rmtree(folder, ignore_errors=True)
    project, home = folder / "project", folder / "home"
    task.lay_out(project)
    home.mkdir()
    commit = "git init -q && git add . && git -c user.name=u -c user.email=u@localhost commit -qm ."
    subprocess.run(commit, shell=True, cwd=project, check=True)
    with Meter(server, folder / "exchanges.jsonl") as meter, open(folder / "output", "wb") as log:
        command, variables = TOOLS[tool](task.words, list(task.files), meter.url, home)
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **variables}
        subprocess.run(command, cwd=project, env=env, input=b"", stdout=log, stderr=log, check=False)
    solved = task.passes(project, task.test)
    result = Result(solved, meter.requests, meter.prompt_tokens, meter.generated, meter.is_spent)
    (folder / "result.json").write_text(json.dumps(asdict(result)))
    folder.rename(kept)
    print(task.id, result, flush=True)
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["verify", *TOOLS], help="verify checks the tasks")
    parser.add_argument("ids", nargs="*", help="only these tasks")
    parser.add_argument("--tasks", type=Path, default=Path(__file__).with_name("tasks.toml"))
    parser.add_argument("--server", default="http://127.0.0.1:8180", help="a llama-server")
    parser.add_argument("--out", type=Path, default=Path("target/small-tasks"))
    args = parser.parse_args()
    tasks = [task for task in load(args.tasks) if not args.ids or task.id in args.ids]
    if args.tool == "verify":
        return 0 if sum(map(is_sound, tasks)) == len(tasks) else 1
    out = args.out.resolve() / args.tool
    results = [attempt(task, args.tool, args.server, out / task.id) for task in tasks]
    print(f"{args.tool}: {sum(result.solved for result in results)} of {len(results)} solved")
    return 0


if __name__ == "__main__":
    sys.exit(main())
