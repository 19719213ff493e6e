//! Source that needs a compiler, and has no bot.toml.

use crate::support::Workdir;

/// Plays the source as a loose file, and as a student's folder. Each bot waits until the game ends.
fn plays(name: &str, source: &str, flags: &str) {
    let dir = Workdir::new();
    dir.write(&format!("class/{name}"), source);
    dir.write(&format!("class/ada/{name}"), source);
    dir.write(
        &format!("class/broken/{name}"),
        format!("{source}\nnot code"),
    );
    dir.run(&format!(
        "tournament pipedream --bots-from class --seeds 1 --logs faults --out run {flags}"
    ))
    .exits(0)
    .says("its build failed");
    let rows = dir.rows("run/results.csv");
    assert_eq!(rows.len(), 3);
    for row in rows {
        assert_eq!(row["status"] == "ok", row["bot"] != "broken", "{row:?}");
    }
    assert_eq!(std::fs::read_dir(dir.path("class/ada")).unwrap().count(), 1);
}

const C: &str = r#"
#include <stdio.h>
#include <string.h>
int main(void) {
    static char line[1 << 16];
    for (int n = 0; fgets(line, sizeof line, stdin) && !strstr(line, "\"type\":\"end\""); n++) {
        printf("{\"action\":\"%s\"}\n", n ? "wait" : "ready");
        fflush(stdout);
    }
}"#;

#[test_with::executable(cc)]
#[test]
fn c() {
    plays("my bot.c", C, "--sandbox=false");
}

#[cfg(target_os = "linux")]
#[test_with::executable("c++", bwrap)]
#[test]
fn cpp_in_the_sandbox() {
    plays("mine.cpp", C, "--sandbox");
}

#[test_with::executable(cc)]
#[test]
fn a_loose_file_is_built_with_its_headers() {
    let dir = Workdir::new();
    dir.write("all.h", C);
    dir.write("inc/outer.h", "#include \"inner.h\"\n");
    dir.write("inc/inner.h", "#include \"../all.h\"\n");
    dir.write("bot.c", "#include \"./inc/outer.h\"\n");
    dir.run("play pipedream --bot bot.c").exits(0);
}

#[test_with::executable(cc)]
#[test]
fn a_source_or_a_header_in_utf16_is_built() {
    let dir = Workdir::new();
    let utf16 = |text: &str| {
        let marked = format!("\u{feff}// é\n{text}");
        Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes))
    };
    dir.write("folder/main.c", "#include \"include/all.h\"\n");
    dir.write("folder/include/all.h", utf16("#include \"table.txt\"\n"));
    dir.write("folder/include/table.txt", C);
    dir.write("loose.c", utf16("#include \"table.inc\"\n"));
    dir.write("table.inc", C);
    dir.run("play pipedream --bot folder").exits(0);
    dir.run("play pipedream --bot loose.c").exits(0);
}

#[cfg(target_os = "linux")]
#[test_with::executable(cc, bwrap)]
#[test]
fn in_the_sandbox_a_loose_file_gets_no_header_from_another_folder() {
    let dir = Workdir::new();
    dir.write("ada/all.h", C);
    dir.write("table.inc", "#include \"ada/all.h\"\n");
    dir.write("bot.c", "#include \"table.inc\"\n");
    dir.run("play pipedream --bot bot.c --sandbox")
        .exits(2)
        .says("ada/all.h");
}

#[test_with::executable(javac)]
#[test]
fn java_whatever_its_file_is_called() {
    let source = r#"
package hw;
class Helper {}
public class Player {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        for (int n = 0; in.hasNextLine() && !in.nextLine().contains("\"type\":\"end\""); n++) {
            System.out.println("{\"action\":\"" + (n > 0 ? "wait" : "ready") + "\"}");
        }
    }
}"#;
    plays("Player-1.java", source, "--start-time 60s --sandbox=false");
}

#[test_with::executable(go)]
#[test]
fn go() {
    let source = r#"
package main
import ("bufio"; "fmt"; "os"; "strings")
func main() {
    in := bufio.NewScanner(os.Stdin)
    for action := "ready"; in.Scan() && !strings.Contains(in.Text(), `"type":"end"`); action = "wait" {
        fmt.Printf("{\"action\":%q}\n", action)
    }
}"#;
    plays("mine.go", source, "--build-time off --sandbox=false");
}

#[test]
fn rust() {
    let source = r#"
fn main() {
    let lines = std::io::stdin().lines().map(Result::unwrap);
    for (n, _) in lines.take_while(|line| !line.contains("\"type\":\"end\"")).enumerate() {
        println!("{{\"action\":\"{}\"}}", if n > 0 { "wait" } else { "ready" });
    }
}"#;
    plays("my bot.rs", source, "--sandbox=false");
}
