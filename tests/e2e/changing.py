"""Small programs of each kind that print a value, to be replaced under a campaign's feet."""

import contextlib
import subprocess

from harness import wait_until

VALUE = {"metrics": {"t": {"pattern": r"t (\S+)", "resolution": 0.001}}, "primary": "t"}
PYTHON = "/usr/bin/python3"
MAIN = 'int f(void); int main(void) { printf("t %d\\n", f()); }'


def compile_program(home, name, source, *options):
    subprocess.run(["cc", "-include", "stdio.h", "-x", "c", "-", "-x", "none", "-o", "new", *options], input=source,
                   text=True, cwd=home, check=True)
    (home / "new").replace(home / name)


def program(home, value):
    compile_program(home, "app", f'int main(void) {{ puts("t {value}"); }}')


def in_folder(home, value):
    (home / "bin").mkdir(exist_ok=True)
    program(home / "bin", value)


def behind(name, text, make=program):
    def write(home, value):
        make(home, value)
        (home / name).write_text(text.format(home=home))
        (home / name).chmod(0o755)
    return write


def library(home, value):
    compile_program(home, "libf.so", f"int f(void) {{ return {value}; }}", "-shared", "-fPIC")


def shell_script(home, value):
    (home / "s.sh").write_text(f"echo t {value}\n")


def python_script(home, value):
    (home / "s.py").write_text(f"print('t {value}')\n")


def module(home, value):
    """Its size changes too, or Python could take the byte code of the same second."""
    (home / "s.py").write_text("\ufeffimport sys, \\\r\n    helper  # its own\r\nprint('t', helper.T)\r\n")
    (home / "helper.py").write_text(f"T = {value}\n" + "#" * value)


@contextlib.contextmanager
def held(local):
    """Local jobs run one at a time, so what is submitted within waits until the end."""
    local.submit({"name": "holder", "command": "touch holding; until test -e released; do sleep 0.02; done",
                  "repetitions": 1})
    wait_until((local.home / "holding").exists)
    yield
    (local.home / "released").touch()


def copies(daemon):
    return [path for path in daemon.state.glob("work/copies/*") if path.is_file()]


def values(daemon, campaign="last"):
    return [run["metrics"]["t"] for run in daemon.runs(campaign) if run["outcome"] == "ok" and not run["apart"]]


def medians(results):
    return {entry["name"]: entry["metrics"]["t"]["median"] for entry in results["configurations"]}


def error_of(daemon, campaign="last"):
    return daemon.status(campaign)["configurations"][0]["error"]
