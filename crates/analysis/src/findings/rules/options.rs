use super::{RULE, Rule, one};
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

const GIB: f64 = 1024.0 * 1024.0 * 1024.0;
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
    let finding = |title: String, advice: &str| {
        Finding::new(title, advice, case.more_events("JVMInformation"))
            .fact("From the options and properties that the JVM started with.")
    };
    let given = UNWISE.iter().filter(|(start, ..)| case.options().any(|option| option.starts_with(start)));
    let mut findings: Vec<_> =
        given.map(|(start, does, advice)| finding(format!("{} {does}", code(start)), advice)).collect();

    let distinct: std::collections::BTreeSet<_> = case.options().collect();
    let twice: Vec<_> = tally(distinct.into_iter().filter_map(|it| Some((option_name(it)?, 1.0))))
        .into_iter()
        .filter(|it| it.1 > 1.0)
        .map(|it| it.0)
        .collect();
    findings.extend((!twice.is_empty()).then(|| {
        finding(
            format!("Given twice with different values: {}", listed(&twice)),
            "Only the last one counts. Remove the others.",
        )
    }));

    let property = |key: &str| {
        case.all("InitialSystemProperty")
            .iter()
            .find(|it| it.text("key") == format!("com.sun.management.jmxremote.{key}"))
            .map(|it| it.text("value"))
    };
    if property("port").is_some()
        && property("authenticate") == Some("false")
        && !property("host").is_some_and(|host| ["localhost", "127.0.0.1"].contains(&host))
    {
        let advice = "Whoever reaches the port can run code in this JVM. Switch authentication and TLS on, or bind it to 127.0.0.1.";
        findings.push(finding("Remote JMX is open without authentication".into(), advice).fault_if(true));
    }

    let (heap, collector) =
        (case.setting("GCHeapConfiguration", "maxSize").unwrap_or(0.0), case.text("GCConfiguration", "oldCollector"));
    let memory = case.setting("ContainerConfiguration", "memoryLimit").or(case.setting("PhysicalMemory", "totalSize"));
    findings.extend(memory.filter(|&memory| heap > memory).map(|memory| {
        let title = format!("The heap may grow to {}, but there is only {} of memory", bytes(heap), bytes(memory));
        finding(
            title,
            "The system will swap the JVM or end it before the heap is full. Lower -Xmx, or use -XX:MaxRAMPercentage.",
        )
        .fault_if(true)
    }));
    let is_uncompressed = case.all("GCHeapConfiguration").iter().any(|it| !it.is("usesCompressedOops"));
    if is_uncompressed
        && (case.options().any(|it| it == "-XX:-UseCompressedOops") && heap < 32.0 * GIB
            || (32.0 * GIB..48.0 * GIB).contains(&heap) && !collector.starts_with('Z'))
    {
        findings.push(finding(format!("References take eight bytes in a heap of {}", bytes(heap)), "Under 32 GiB they take four, so more objects fit in less. Keep -Xmx below that, with compressed references on."));
    }
    let (cores, threads) =
        (case.cores().unwrap_or(0.0), case.setting("GCConfiguration", "parallelGCThreads").unwrap_or(0.0));
    if cores > 0.0 && threads > cores {
        findings.push(finding(
            format!("The collector has {} threads for {} cores", number(threads), number(cores)),
            "They wait for each other during pauses. Lower -XX:ParallelGCThreads.",
        ));
    }
    if collector == "SerialOld" && threads == 0.0 && cores >= 4.0 && heap >= 2.0 * GIB && case.paused_share() >= 0.01 {
        findings.push(finding(
            format!("The serial collector uses one of {} cores", number(cores)),
            "G1 or the parallel collector would shorten the pauses.",
        ));
    }
    findings
}

fn agents(case: &Case) -> Option<Finding> {
    let agents = || case.all("JavaAgent").iter().chain(case.all("NativeAgent")).filter(|it| it.text("name") != "jdwp");
    let names: std::collections::BTreeSet<_> =
        agents().filter_map(|it| it.text("name").rsplit(['/', '\\']).next()).collect();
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
    let keys: std::collections::BTreeSet<_> = pairs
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
