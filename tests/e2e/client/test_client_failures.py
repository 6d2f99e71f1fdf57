"""Failures are merged only if their output agrees."""


def test_no_configuration_is_shown_with_the_output_of_another(local):
    local.script("app", """case $1 in
        1|2) echo no such mesh;;
        3) echo out of memory;;
        *) echo "pid $$ diverged at step $1";;
        esac >&2; exit 1""")
    definition = local.write({"command": "./app {{n}}", "parameters": {"n": [1, 2, 3, 4, 5, 6, 7]}})
    waited = local.ctl("submit", definition, "--wait", status=1).stdout
    for printed in (waited, local.ctl("status").stdout, local.ctl("results").stdout):
        mesh, memory, diverged = printed.split("\nfailed: ")[1:]
        assert mesh.startswith("n=1, n=2: ") and "  | no such mesh\n" in mesh
        assert memory.startswith("n=3: ") and "  | out of memory\n" in memory
        assert diverged.startswith("n=4: ") and "diverged at step 4\n" in diverged
        assert "Likewise, with other numbers in the output: n=5, n=6, n=7\n" in diverged
