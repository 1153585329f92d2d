# The built-in languages. If two languages list the same extension, the first one is used.
# docs/reference/languages.md explains `extensions`, `build`, `run` and their placeholders, which
# judge.yaml may also set. The other keys are:
#
#   optional_flags        added to `build` if the compiler can build the empty program with them
#   newer_standard        if the build fails, it is retried with this value of the same option
#   diagnosis_flags       added to `build` to find the line of a crash; they must define no macro,
#                         so that the program stays the same
#   diagnosis_environment variables for the runs of a build with `diagnosis_flags`
#   debug_flags           added to `build` after `diagnosis_flags`, for --debug
#   debug_run_flags       added to `run` after its first word, for --debug
#   family                selects the rules in building/ for naming and copying sources
#   headers               extensions of header files, which are not treated as solutions
#   runtime_mb            the runtime's memory besides its heap; {heap_mb} leaves room for it
#   environment           variables for builds and runs; an empty value clears the user's variable
#   version               the arguments that make the compiler print its version
#   version_files         files in the toolchain's folder that change with its version; they are
#                         checked instead of `version` for a compiler that is slow to start
#   locate                the arguments that make a version manager's shim print the path of the
#                         real program, or of its toolchain
#   install               what the user should install if the compiler or interpreter is missing
#   empty_program         a program that does nothing, to test the toolchain and time its start-up
#   syntax_error_pattern  matches the stderr of a run whose source has a syntax error
#   crash_pattern         finds the cause of a crash in stderr, if the cause is not on the last line

python:
  extensions: [.py, .py3]
  run: "{python} {source}"
  family: python
  environment:
    PYTHONUTF8: "1"
    PYTHON_COLORS: "0"
    # Python would use old bytecode after an edit that keeps a module's size and is made within the
    # same second.
    PYTHONDONTWRITEBYTECODE: "1"
  locate: &python_locate -c print(__import__('sys').executable)
  empty_program: ""
  # A syntax error in the main file has no stack frames, unlike one from eval() or an import.
  syntax_error_pattern: &python_syntax_error "(?sm)\\A(?!.*, line \\d+, in )\
    (?:.*^  File \"[^\\n]*\", line \\d+$.*^(?:Syntax|Indentation|Tab)Error: \
    |SyntaxError: (?:Non-UTF-8 code|encoding problem|source code cannot))"

pypy:
  extensions: [.pypy]
  run: pypy3 {source}
  family: python
  environment:
    PYTHONUTF8: "1"
    PYTHONDONTWRITEBYTECODE: "1"
    # By default, PyPy decides when to collect garbage from the machine's cache and memory sizes,
    # and ignores the memory limit.
    PYPY_GC_NURSERY: 2MB
    # This is about a tenth of the memory limit.
    PYPY_GC_MAX_DELTA: "{memory_mb}00KB"
  locate: *python_locate
  install: PyPy (Debian's pypy3)
  empty_program: ""
  syntax_error_pattern: *python_syntax_error

cpp:
  extensions: [.cpp, .cc, .cxx, .c++, .C]
  # On Arm, a char is unsigned by default, and so is never equal to EOF.
  build: >-
    g++ -x c++ -std=gnu++20 -O2 -pipe -pthread -fsigned-char -DONLINE_JUDGE -o {binary} {sources}
  # C++23, under the name that older compilers know too.
  newer_standard: -std=gnu++2b
  # A static program starts sooner. Before glibc 2.34, its threads need all of libpthread.
  optional_flags: &static -static -Wl,--whole-archive -lpthread -Wl,--no-whole-archive
  # The next three keys apply to every call of GCC or clang, also for C.
  diagnosis_flags: >-
    -Og -g1 -fno-omit-frame-pointer -fno-optimize-sibling-calls
    -fsanitize=address,undefined,float-cast-overflow
  diagnosis_environment:
    # Contest code often does not free memory, or frees an array with `delete`, and that does no
    # harm. The check for use after return makes deep recursion very slow.
    ASAN_OPTIONS: "detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0\
      :detect_stack_use_after_return=0:quarantine_size_mb=64:handle_abort=1:handle_sigill=1\
      :handle_sigtrap=1:allow_addr2line=1:print_legend=0:color=never"
    LSAN_OPTIONS: detect_leaks=0
    UBSAN_OPTIONS: print_stacktrace=1:color=never
  # The warnings that are turned off are those that correct contest code is full of.
  debug_flags: >-
    -fno-sanitize-recover=all -DLOCAL
    -D_GLIBCXX_DEBUG -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG
    -Wall -Wempty-body -Wtype-limits -Wno-error -Wno-sign-compare -Wno-char-subscripts
    -Wno-unused -Wunused-value -Wno-unused-result -Wno-unknown-pragmas
  run: "{binary}"
  family: c
  headers: [.h, .hh, .hpp, .hxx]
  install: a C++ compiler (Debian's g++)
  empty_program: int main() {}

c:
  extensions: [.c]
  build: >-
    gcc -x c -std=gnu17 -O2 -pipe -pthread -fsigned-char -DONLINE_JUDGE -o {binary} {sources} -lm
  optional_flags: *static
  run: "{binary}"
  family: c
  headers: [.h]
  install: a C compiler (Debian's gcc)
  empty_program: int main(void) { return 0; }

java:
  extensions: [.java]
  build: >-
    javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xss64m
    -encoding UTF-8 -proc:none -nowarn -cp {build} -d {build} {sources}
  # Garbage counts as resident memory, so these options let the heap grow beyond {heap_mb} only
  # while live data needs the space. A small young generation leaves room for one large array.
  # Reserved stack pages are turned off because they make the JVM examine every frame before it
  # throws StackOverflowError, which takes seconds.
  run: &jvm_run >-
    java -XX:+IgnoreUnrecognizedVMOptions -Xms{heap_mb}m -Xmx{memory_mb}m -Xss{runtime_stack_kb}k
    -XX:StackReservedPages=0
    -XX:+UseSerialGC -XX:NewRatio=9 -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=20
    -XX:-ShrinkHeapInSteps -XX:-UsePerfData -XX:MaxJavaStackTraceDepth=20
    -XX:+DisplayVMOutputToStderr -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true
    -cp {build}:{build}/main.jar {main}
  debug_run_flags: &jvm_debug -ea -DLOCAL=true
  family: java
  environment: &jvm_environment
    # The locale decides the decimal point, and which file names the JVM can open.
    LC_ALL: C.UTF-8
    JAVA_TOOL_OPTIONS: ""
    JDK_JAVA_OPTIONS: ""
    JDK_JAVAC_OPTIONS: ""
    _JAVA_OPTIONS: ""
  version: -version
  version_files: [release]
  install: a JDK (Debian's default-jdk-headless)
  empty_program: class Main { public static void main(String[] arguments) {} }
  crash_pattern: &jvm_crash (?m)^Exception in thread "[^"\n]*" (.*)

kotlin:
  extensions: [.kt]
  build: >-
    kotlinc -J-Xmx1g -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Djava.io.tmpdir=.
    -nowarn -include-runtime -d {build}/main.jar {sources}
  run: *jvm_run
  debug_run_flags: *jvm_debug
  family: kotlin
  environment: *jvm_environment
  version: -version
  version_files: [lib/kotlin-compiler.jar, libexec/kotlin/lib/kotlin-compiler.jar]
  install: Kotlin and a JDK (conda-forge's kotlin)
  empty_program: fun main() {}
  crash_pattern: *jvm_crash

rust:
  extensions: [.rs]
  build: >-
    rustc --edition=2021 -O -A warnings --cfg ONLINE_JUDGE --crate-name main -o {binary} {source}
  newer_standard: --edition=2024
  optional_flags: -C strip=debuginfo
  # A panic names its line, unless it is inside the standard library. Then a backtrace is needed.
  diagnosis_flags: -C debuginfo=1
  diagnosis_environment:
    RUST_BACKTRACE: "1"
  debug_flags: -C overflow-checks=on -C debug-assertions=on --cfg LOCAL
  run: "{binary}"
  family: rust
  environment:
    RUST_BACKTRACE: "0"
    # This sets the stack size of new threads. The main thread has the same stack as any run.
    RUST_MIN_STACK: "{stack_bytes}"
  locate: --print sysroot
  install: Rust (Debian's rustc)
  empty_program: fn main() {}
  crash_pattern: (?m)^thread '[^'\n]*' (?:\(\d+\) )?(panicked at .*:\n.*|panicked at .*|has over.*)

go:
  extensions: [.go]
  build: go build -o {binary} {sources}
  run: "{binary}"
  family: go
  runtime_mb: 12
  environment:
    GOMEMLIMIT: "{heap_mb}MiB"
    CGO_ENABLED: "0"
    GOENV: "off"
    GOPROXY: "off"
    GOTOOLCHAIN: local
    GOWORK: "off"
    GOARCH: ""
    GOFLAGS: ""
    GOGC: ""
    GOOS: ""
  version: version
  locate: env GOROOT
  install: Go (Debian's golang-go)
  empty_program: "package main\nfunc main() {}"
  crash_pattern: '(?m)^((?:panic|fatal error): .*)'

javascript:
  extensions: [.js, .mjs, .cjs]
  run: node --max-heap-size={heap_mb} --stack-size={runtime_stack_kb} {source}
  environment:
    NODE_OPTIONS: ""
    # FORCE_COLOR would add colour codes to the numbers that console.log prints.
    FORCE_COLOR: ""
  locate: -p process.execPath
  install: Node.js (Debian's nodejs)
  empty_program: ""
  # For a syntax error in a source file, the first stack frame is in Node's module loader. For an
  # error from eval() or JSON.parse(), it is not.
  syntax_error_pattern: '(?m)^SyntaxError: .*\n +at (?:\S*(?:[cC]ompile|wrapSafe|moduleStrategy))'
  crash_pattern: '(?m)^(\w*Error\b.*|.*(?=\n\(Use `node --trace-uncaught))'
