//! What all commands share: their help and their filters.

use clscope_tests::{Lab, Run, Terminal, repository};

#[test]
fn every_help_has_examples_whose_flags_it_lists() {
    let lab = Lab::new();
    let overview = lab.clscope(&["--help"]).succeed().stdout;
    let list = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = list.map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = names.filter(|name| *name != "help").collect();
    assert!(commands.contains(&"record") && commands.contains(&"generate"), "{overview}");
    for command in commands {
        let help = lab.clscope(&[command, "--help"]).succeed().stdout;
        let (flags, examples) = help.split_once("\nExamples:\n").expect(command);
        let name = format!("clscope {command}");
        let uses: Vec<_> = examples.lines().filter_map(|line| line.split_once(&name)).collect();
        assert!(!uses.is_empty(), "no example of {command}");
        for (_, rest) in uses {
            let own = rest.split(' ').take_while(|word| !["--", "|"].contains(word));
            for flag in own.filter(|word| word.starts_with("--")) {
                assert!(flags.split_whitespace().any(|word| word == flag), "{command} {flag}");
            }
        }
    }
}

#[test]
fn filters_that_cannot_apply_are_refused() {
    let lab = Lab::new();
    let trace = lab.trace(repository().join("traces/demo-pocl.clscope"));
    for reader in ["report", "log", "check", "devices", "sources", "export", "view"] {
        let output = trace.command(&[reader, "--from", "2s", "--to", "1s"]).run();
        output.exited(2).assert_says("--from is later than --to");
    }
    lab.clscope(&["devices", "--kernel", "bump"]).run().exited(2).assert_says("need a trace");
}

#[test]
fn the_demo_opens_its_trace_under_the_name_that_it_got() {
    let lab = Lab::new();
    let mut terminal = Terminal::start(&lab.clscope(&["demo", "-o", "%p.clscope"]), 100, 30);
    terminal.wait_for("Timeline");
    terminal.wait_for("queue#2");
    terminal.send("q");
    assert_eq!(terminal.wait(), 0);
}
