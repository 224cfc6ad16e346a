use std::collections::BTreeSet;

use super::{MIB, RULE, Rule, one};
use crate::findings::case::Case;
use crate::findings::finding::Finding;
use crate::findings::sites::tally;
use crate::findings::words::{bytes, code, counted, listed, number};
use crate::secrets;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "jvm-flags",
        about: "Unwise options: bytecode verification off, remote JMX without authentication, a heap larger than the memory, \
                uncompressed references in a small heap, a collector or thread count that does not fit the cores, and \
                options that are obsolete, contradictory or ignored when misspelt. The second and third are warnings.",
        reads: &[
            ("GCConfiguration", &["oldCollector", "parallelGCThreads"]),
            ("InitialSystemProperty", &["key", "value"]),
        ],
        peers: &[
            "BytecodeVerification",
            "CompressedOops",
            "DiscouragedVmOptions",
            "DuplicateFlags",
            "GcOptions",
            "ManagementAgent",
            "Options",
        ],
        check: flags,
        ..RULE
    },
    Rule {
        name: "agents",
        about: "Several agents, or one that was loaded into the running JVM. Never a warning.",
        reads: &[("JavaAgent", &["name", "dynamic"]), ("NativeAgent", &["name", "dynamic"])],
        peers: &["DynamicAgents", "MultipleAgents"],
        check: |case| one(agents(case)),
        ..RULE
    },
    Rule {
        name: "pid-1",
        about: "A JVM that is process 1 and starts other processes, whose orphans nobody then reaps. Never a warning.",
        reads: &[("ProcessStart", &[])],
        peers: &["PID1Rule"],
        check: |case| one(pid_1(case)),
        ..RULE
    },
    Rule {
        name: "secrets",
        about: "Passwords and tokens in the recording's arguments, properties or environment. Only their names are shown. Never a warning.",
        reads: &[("InitialEnvironmentVariable", &["key", "value"])],
        peers: &["PasswordsInArguments", "PasswordsInEnvironment", "PasswordsInSystemProperties"],
        check: |case| one(secrets_held(case)),
        ..RULE
    },
];

const GIB: f64 = 1024.0 * MIB;
const UNVERIFIED: &str = "Unverified bytecode can crash the JVM, and saves little. Remove the option.";

/// The beginning of an option, what it does, and what to do.
#[rustfmt::skip]
const UNWISE: &[(&str, &str, &str)] = &[
    ("-Xverify:none", "turns bytecode verification off", UNVERIFIED),
    ("-noverify", "turns bytecode verification off", UNVERIFIED),
    ("-XX:-BytecodeVerificationRemote", "turns bytecode verification off", UNVERIFIED),
    ("-XX:+IgnoreUnrecognizedVMOptions", "hides misspelt and removed options", "Remove it, and then the options that the JVM refuses."),
    ("-Xcomp", "compiles every method before it has a profile", "The code is slower and so is the start. Remove it."),
    ("-XX:-UseTLAB", "makes threads contend for every allocation", "Remove it."),
    ("-XX:-Inline", "keeps the compiler from inlining", "Remove it."),
    ("-XX:-DoEscapeAnalysis", "keeps the compiler from removing allocations", "Remove it."),
    ("-Xnoclassgc", "keeps classes from being unloaded", "Remove it, or metaspace can only grow."),
    ("-XX:+AggressiveOpts", "is obsolete", "Remove it."),
    ("-XX:+UseConcMarkSweepGC", "chooses a collector that JDK 14 removed", "Move to G1 or ZGC."),
    ("-XX:MaxPermSize", "is obsolete", "Remove it; -XX:MaxMetaspaceSize limits classes now."),
];

/// `-XX:+A`, `-XX:-A` and `-XX:A=1` all set `A`.
fn option_name(option: &str) -> Option<&str> {
    match option.strip_prefix("-XX:") {
        Some(flag) => flag.trim_start_matches(['+', '-']).split('=').next().filter(|name| {
            !["StartFlightRecording", "CompileCommand", "FlightRecorderOptions"].iter().any(|it| name.starts_with(it))
        }),
        None => ["-Xmx", "-Xms", "-Xmn", "-Xss"].into_iter().find(|name| option.starts_with(name)),
    }
}

fn flags(case: &Case) -> Vec<Finding> {
    let given = UNWISE.iter().filter(|(start, ..)| case.options().any(|option| option.starts_with(start)));
    let unwise = given.map(|(start, does, advice)| finding(case, format!("{} {does}", code(start)), advice));
    let checks = [given_twice, open_jmx, heap_beyond_memory, wide_references, too_many_gc_threads, serial_collector];
    unwise.chain(checks.iter().filter_map(|check| check(case))).collect()
}

fn finding(case: &Case, title: String, advice: &str) -> Finding {
    Finding::new(title, advice, case.more_events("JVMInformation"))
        .fact("From the options and properties that the JVM started with.")
}

fn given_twice(case: &Case) -> Option<Finding> {
    let distinct: BTreeSet<_> = case.options().collect();
    let counts = tally(distinct.into_iter().filter_map(|it| Some((option_name(it)?, 1.0))));
    let twice: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 1.0).map(|(name, _)| name).collect();
    let title = format!("Given twice with different values: {}", listed(&twice));
    (!twice.is_empty()).then(|| finding(case, title, "Only the last one counts. Remove the others."))
}

fn open_jmx(case: &Case) -> Option<Finding> {
    let property = |name: &str| {
        let key = format!("com.sun.management.jmxremote.{name}");
        case.all("InitialSystemProperty").iter().find(|it| it.text("key") == key).map(|it| it.text("value"))
    };
    let is_local = matches!(property("host"), Some("localhost" | "127.0.0.1"));
    let advice =
        "Whoever reaches the port can run code in this JVM. Switch authentication and TLS on, or bind it to 127.0.0.1.";
    (property("port").is_some() && property("authenticate") == Some("false") && !is_local)
        .then(|| finding(case, "Remote JMX is open without authentication".into(), advice).fault_if(true))
}

fn heap_beyond_memory(case: &Case) -> Option<Finding> {
    let (heap, memory) = (case.heap_limit()?, case.memory_limit()?);
    let title = format!("The heap may grow to {}, but there is only {} of memory", bytes(heap), bytes(memory));
    let advice =
        "The system will swap the JVM or end it before the heap is full. Lower -Xmx, or use -XX:MaxRAMPercentage.";
    (heap > memory).then(|| finding(case, title, advice).fault_if(true))
}

fn wide_references(case: &Case) -> Option<Finding> {
    let heap = case.heap_limit()?;
    let is_wide = case.all("GCHeapConfiguration").iter().any(|it| !it.is("usesCompressedOops"));
    let is_needless = case.options().any(|it| it == "-XX:-UseCompressedOops") && heap < 32.0 * GIB
        || (32.0 * GIB..48.0 * GIB).contains(&heap) && !case.text("GCConfiguration", "oldCollector").starts_with('Z');
    let title = format!("References take eight bytes in a heap of {}", bytes(heap));
    let advice = "Under 32 GiB they take four, so more objects fit in less. Keep -Xmx below that, with compressed \
                  references on.";
    (is_wide && is_needless).then(|| finding(case, title, advice))
}

fn too_many_gc_threads(case: &Case) -> Option<Finding> {
    let (cores, threads) = (case.cores()?, case.setting("GCConfiguration", "parallelGCThreads")?);
    let title = format!("The collector has {} threads for {}", number(threads), counted(cores as usize, "core"));
    (threads > cores)
        .then(|| finding(case, title, "They wait for each other during pauses. Lower -XX:ParallelGCThreads."))
}

fn serial_collector(case: &Case) -> Option<Finding> {
    let (cores, heap) = (case.cores()?, case.heap_limit()?);
    let is_serial = case.text("GCConfiguration", "oldCollector") == "SerialOld"
        && case.setting("GCConfiguration", "parallelGCThreads").is_none();
    let title = format!("The serial collector uses one of {} cores", number(cores));
    (is_serial && cores >= 4.0 && heap >= 2.0 * GIB && case.paused_share() >= 0.01)
        .then(|| finding(case, title, "G1 or the parallel collector would shorten the pauses."))
}

fn agents(case: &Case) -> Option<Finding> {
    let agents = || case.all("JavaAgent").iter().chain(case.all("NativeAgent")).filter(|it| it.text("name") != "jdwp");
    let names: BTreeSet<_> = agents().filter_map(|it| it.text("name").rsplit(['/', '\\']).next()).collect();
    let title = format!("{} in this JVM: {}", counted(names.len(), "agent"), listed(&names));
    let hypothesis =
        "Agents change the code that runs, and can get in each other's way. Compare with a run without them.";
    (names.len() > 1 || agents().any(|it| it.is("dynamic"))).then(|| {
        Finding::new(title, hypothesis, case.more("print", "--events '*Agent'", "events"))
            .fact(format!("Loaded after the start: {}.", agents().filter(|it| it.is("dynamic")).count()))
    })
}

fn pid_1(case: &Case) -> Option<Finding> {
    let hypothesis = "Process 1 inherits orphaned processes, and the JVM does not reap them. Run it under an init, as `docker run --init` does.";
    let finding = || {
        Finding::new("The JVM is process 1 and starts other processes", hypothesis, case.more_events("ProcessStart"))
            .fact(format!("It started {}.", case.all("ProcessStart").len()))
    };
    (case.run.as_ref()?.pid == Some(1) && !case.all("ProcessStart").is_empty()).then(finding)
}

fn secrets_held(case: &Case) -> Option<Finding> {
    let pairs = case.all("InitialEnvironmentVariable").iter().chain(case.all("InitialSystemProperty"));
    let is_secret = |key: &str, value: &str| {
        !value.trim_matches('*').is_empty() && secrets::is_secret_name(key) || secrets::mask(value) != value
    };
    let keys: BTreeSet<_> = pairs
        .filter(|it| it.text("key") != "PWD" && is_secret(it.text("key"), it.text("value")))
        .map(|it| it.text("key"))
        .collect();
    let in_arguments =
        ["jvmArguments", "javaArguments"].iter().any(|field| is_secret("", case.text("JVMInformation", field)));
    let count = Some(keys.len().max(in_arguments.into())).filter(|&count| count > 0)?;
    let title = format!("The recording holds what looks like {}", counted(count, "secret"));
    let places = keys.into_iter().chain(in_arguments.then_some("the command line"));
    Some(
        Finding::new(title, "Share only a scrubbed copy.", case.more("scrub", "", "events"))
            .fact(format!("In {}.", listed(places))),
    )
}
