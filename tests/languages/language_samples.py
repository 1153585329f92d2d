"""One program in each language whose input chooses what it does, so one build serves many tests.

On `d` it recurses deeply and prints 3. On `m` it asks for too much memory. Otherwise it crashes.
"""

CPP = """\
#include <cstdio>
#include <pthread.h>
int depth(int n) { volatile int kept = n; return n ? depth(n - 1) + (kept > 0) : 0; }
void *work(void *) { depth(1000000); return nullptr; }
int main() {
    int wanted = std::getchar();
    if (wanted == 'm') { char *volatile all = new char[1UL << 60]; }
    if (wanted != 'd') throw 7;
    pthread_t thread;
    pthread_create(&thread, nullptr, work, nullptr);
    pthread_join(thread, nullptr);
    work(nullptr);
    std::puts("3");
}
"""
JAVA = """\
class Main {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
    public static void main(String[] arguments) throws Exception {
        int wanted = System.in.read();
        if (wanted == 'm') { long[] all = new long[1 << 30]; }
        depth(wanted == 'd' ? 1000000 : 1 / arguments.length);
        System.out.println(3);
    }
}
"""
RUST = """\
use std::{hint::black_box, io::Read};
fn depth(n: u32) -> u32 { if n == 0 { 0 } else { black_box(depth(n - 1)) + 1 } }
fn main() {
    match std::io::stdin().bytes().next().unwrap().unwrap() {
        b'd' => depth(1000000) + std::thread::spawn(|| depth(1000000)).join().unwrap(),
        b'm' => black_box(vec![1u32; 1 << 58])[0],
        _ => panic!("on purpose"),
    };
    println!("3");
}
"""
# After the error message, Go prints so many stack traces that they overflow the tail of stderr that
# the judge keeps.
GO = """\
package main
import "os"
var kept []int
func depth(n int) int { if n == 0 { return 0 }; return depth(n-1) + 1 }
func main() {
    wanted := []byte{0}
    os.Stdin.Read(wanted)
    if wanted[0] == 'm' { kept = make([]int, 1<<45) }
    if wanted[0] != 'd' { for i := 0; i < 100; i++ { go func() { select {} }() }; select {} }
    depth(1000000)
    os.Stdout.WriteString("3\\n")
}
"""
JAVASCRIPT = """\
const depth = n => n && depth(n - 1) + 1
const wanted = require("fs").readFileSync(0, "utf8")[0]
if (wanted == "m") new ArrayBuffer(2 ** 50)
depth(wanted == "d" ? 300000 : JSON.parse("{"))
console.log(3)
"""
PYPY = """\
import sys
def depth(n): return n and depth(n - 1) + 1
wanted = input()
if wanted == "m": [0] * 10**15
sys.setrecursionlimit(10**6)
depth(20000 if wanted == "d" else 1 / 0)
print(3)
"""
