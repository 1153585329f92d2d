"""Interactors and solutions that end in every possible order. The input is a number to guess."""

import textwrap

PRELUDES = {
    "kattis": """
        import sys
        def accept(): sys.exit(42)
        def reject(why):
            open(sys.argv[3] + "judgemessage.txt", "w").write(why)
            sys.exit(43)""",
    "testlib": """
        import sys
        def accept(): sys.exit(0)
        def reject(why):
            print(why, file=sys.stderr)
            sys.exit(1)""",
}
GUESSING = """
    secret = int(open(sys.argv[1]).read())
    print("go", flush=True)
    for _ in range(5):
        guess = sys.stdin.readline()
        if not guess:
            reject("no guess")
        if int(guess) < 0:
            print(-1, flush=True)
            reject("negative guess")
        print("yes" if int(guess) == secret else "no", flush=True)
        if int(guess) == secret:
            accept()
    reject("too many guesses")"""
RIGHT = """
    input()
    for guess in range(5):
        print(guess, flush=True)
        if input() == "yes":
            break"""
ENDLESS_OUTPUT = """
    import signal
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for _ in range(100000):
        print("x" * 1000, flush=True)"""
ECHO = """
    for count, line in enumerate(sys.stdin):
        print(line * 10, end="", flush=True)
        if count == 20000:
            reject("too many lines")
    reject("ended early")"""
_WRONG = "input(); print(-5, flush=True)\n"
_SPIN = "import time\nwhile time.process_time() < 20: sys.stdin.readline()"

# Each entry is an interactor, a solution and the right verdict. Judges are known to get these
# wrong, because the verdict can depend on which program ends first.
RACES = {
    "rejected, then crashes on EOF": (GUESSING, _WRONG + "input(); input()", "WA"),
    "rejected, then crashes on -1": (GUESSING, _WRONG + "assert input() != '-1'", "WA"),
    "rejected, then spins on EOF": (GUESSING, "import sys\n" + _WRONG + _SPIN, "WA"),
    "rejected, then uses too much memory": (GUESSING, _WRONG + "input(); b'x' * (300 << 20)", "WA"),
    "rejected, then keeps printing": (GUESSING, _WRONG + "for _ in range(10**7): print(1)", "WA"),
    "crashes at once": (GUESSING, "1 / 0", "RTE"),
    "crashes after a guess": (GUESSING, "input(); print(1, flush=True); 1 / 0", "RTE"),
    "crashes while the interactor writes": (ENDLESS_OUTPUT, "1 / 0", "RTE"),
    "exits at once": (GUESSING, "pass", "WA"),
    "exits at once, and SIGPIPE follows": (ENDLESS_OUTPUT, "pass", "WA"),
    "both wait": (GUESSING, "input(); input()", "TLE"),
    "never reads": (ECHO, "for _ in range(10**6): print('x' * 99)", "TLE"),
}


def set_up(folder, interactor, protocol="kattis", *more):
    folder.configure(
        "time_limit: 20s", f"interactor: {{program: talk.py, protocol: {protocol}}}", *more
    )
    parts = (PRELUDES[protocol], interactor)
    folder.write("talk.py", "\n".join(map(textwrap.dedent, parts)) + "\n")
    folder.case("1", "3\n", "")
