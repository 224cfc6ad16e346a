//! Whose code a frame is, and which frame of a stack to blame.

use jheft_profile::{is_library, is_site};

/// A main class in one of these only starts the application.
const LAUNCHERS: &[&str] = &[
    "io.quarkus.",
    "io.vertx.",
    "org.apache.catalina.",
    "org.apache.maven.",
    "org.codehaus.plexus.",
    "org.eclipse.equinox.",
    "org.eclipse.jetty.",
    "org.gradle.",
    "org.jboss.",
    "org.junit.",
    "org.openjdk.jmh.",
    "org.springframework.",
    "weblogic.",
];
const FORWARDING: [&str; 5] = ["$$Lambda", ".access$", "$Proxy", "CGLIB$", "LambdaForm$"];
/// Methods that collections call back. What they cost is decided by whoever called the collection.
const CALLBACKS: [&str; 5] = [".equals", ".hashCode", ".compareTo", ".compare", ".toString"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    /// A label, or a generated method that only forwards.
    Nobody,
    Native,
    Runtime,
    Library,
    Callback,
    Application,
}

pub(crate) struct Code {
    /// Each ends in a dot.
    packages: Vec<String>,
    /// The user named them, so nothing else is the application.
    is_given: bool,
}

impl Code {
    /// `main` is the main class or jar. A library's own server, such as Kafka's, is the application when it is that.
    pub fn new(app: &[String], main: Option<&str>) -> Self {
        let main = main.filter(|main| {
            is_site(main) && !main.ends_with(".jar") && !LAUNCHERS.iter().any(|it| main.starts_with(it))
        });
        let product = main.and_then(|main| Some(main[..=main.match_indices('.').take(3).last()?.0].to_owned()));
        let given = app.iter().map(|package| format!("{}.", package.trim_end_matches(['.', '*'])));
        Self {
            packages: if app.is_empty() { product.into_iter().collect() } else { given.collect() },
            is_given: !app.is_empty(),
        }
    }

    /// Of a Java method, as `pkg.Class.method`.
    pub fn owner(&self, method: &str) -> Owner {
        let is_under = |package: &String| {
            method.strip_prefix(&package[..package.len() - 1]).is_some_and(|rest| rest.starts_with(['.', '$']))
        };
        let is_foreign = || self.is_given || is_library(method);
        match () {
            () if method.contains('$') && FORWARDING.iter().any(|part| method.contains(part)) => Owner::Nobody,
            () if !self.packages.iter().any(is_under) && !is_site(method) => Owner::Runtime,
            () if !self.packages.iter().any(is_under) && is_foreign() => Owner::Library,
            () if CALLBACKS.iter().any(|name| method.ends_with(name)) => Owner::Callback,
            () => Owner::Application,
        }
    }

    /// The method to blame in a thread dump's stack, which runs from the leaf and has line numbers.
    pub fn blame_in<'a>(&self, frames: &'a [String]) -> Option<&'a str> {
        let owners: Vec<_> = frames.iter().map(|frame| self.owner(without_line(frame))).collect();
        blame(&owners).map(|at| without_line(&frames[at]))
    }
}

/// The `count` frames of a thread dump's stack that are nearest to its leaf.
pub(super) fn innermost(frames: &[String], count: usize) -> &[String] {
    &frames[..frames.len().min(count)]
}

pub(super) fn without_line(frame: &str) -> &str {
    frame.split(':').next().unwrap_or_default()
}

/// The nearest application frame from the leaf or, without one, the nearest of the next best owner.
pub(super) fn blame(owners: &[Owner]) -> Option<usize> {
    let best = owners.iter().copied().max().filter(|&owner| owner > Owner::Nobody)?;
    let nearest = owners.iter().position(|&owner| owner == best)?;
    let called = owners[..nearest].iter().rposition(|&owner| owner > Owner::Nobody);
    Some(called.filter(|&at| owners[at] == Owner::Callback).unwrap_or(nearest))
}

/// The method as its source has it: a lambda goes by the method that it is written in.
pub(super) fn source_method(frame: &str) -> String {
    let marked = [".lambda$", ".$anonfun$"].into_iter().find_map(|mark| frame.rsplit_once(mark));
    let kotlins = || frame.split_once("$lambda")?.0.rsplit_once('.');
    let lambda = marked.and_then(|(class, rest)| Some((class, rest.split('$').next()?))).or_else(kotlins);
    match lambda {
        Some((class, "new")) => format!("{class}.<init>"),
        Some((class, "static")) => format!("{class}.<clinit>"),
        Some((class, method)) if method != "null" && !method.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("{class}.{method}")
        }
        _ => frame.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blamed(code: &Code, stack: &str) -> String {
        code.blame_in(&stack.split(' ').map(str::to_owned).collect::<Vec<_>>()).unwrap().to_owned()
    }

    #[test]
    fn the_nearest_application_frame_is_blamed() {
        let code = Code::new(&[], Some("org.springframework.boot.loader.JarLauncher"));
        assert_eq!(blamed(&code, "java.util.A.b org.apache.c.D.e a.B.c:7 a.B.d org.springframework.E.f"), "a.B.c");
        assert_eq!(blamed(&code, "java.util.A.b org.apache.c.D.e java.lang.Thread.run"), "org.apache.c.D.e");
        assert_eq!(blamed(&code, "a.Item.equals java.util.ArrayList.indexOf a.B.find"), "a.B.find");
        assert_eq!(blamed(&code, "java.lang.StringBuilder.append a.Item.toString a.B.show"), "a.Item.toString");
    }

    #[test]
    fn the_main_class_or_the_user_says_what_the_application_is() {
        let stack = "org.apache.commons.A.b org.apache.kafka.C.d x.Y.z";
        assert_eq!(blamed(&Code::new(&[], Some("org.apache.kafka.tools.Main")), stack), "org.apache.kafka.C.d");
        assert_eq!(blamed(&Code::new(&["org.apache.commons".into()], None), stack), "org.apache.commons.A.b");
        assert_eq!(blamed(&Code::new(&["x".into()], None), "xy.A.b x.Y.z"), "x.Y.z");
    }

    #[test]
    fn a_lambda_goes_by_its_method() {
        assert_eq!(["a.B.lambda$total$3", "a.B.lambda$null$1"].map(source_method), ["a.B.total", "a.B.lambda$null$1"]);
        assert_eq!(["a.B.$anonfun$total$1", "a.B.total$lambda$0"].map(source_method), ["a.B.total"; 2]);
    }
}
