//! Whose code a name is.

/// Packages of the JDK and of the languages' own runtimes.
const RUNTIMES: [&str; 11] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "oracle.jrockit.",
    "com.oracle.jrockit.",
    "kotlin.",
    "kotlinx.",
    "scala.",
    "clojure.",
];

/// Widely used frameworks and libraries.
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "akka.", "ch.qos.", "com.alibaba.druid.", "com.alibaba.fastjson", "com.amazonaws.", "com.azure.", "com.datadog.",
    "com.datastax.", "com.esotericsoftware.", "com.fasterxml.", "com.github.benmanes.", "com.github.luben.", "com.google.",
    "com.hazelcast.", "com.ibm.", "com.lmax.", "com.microsoft.sqlserver.", "com.mongodb.", "com.mysql.", "com.newrelic.",
    "com.rabbitmq.", "com.thoughtworks.xstream.", "com.zaxxer.", "datadog.", "feign.", "groovy.", "io.grpc.", "io.ktor.",
    "io.lettuce.", "io.micrometer.", "io.micronaut.", "io.netty.", "io.opentelemetry.", "io.prometheus.", "io.quarkus.",
    "io.reactivex.", "io.smallrye.", "io.undertow.", "io.vertx.", "it.unimi.", "jakarta.", "net.bytebuddy.", "net.jpountz.",
    "net.sf.", "okhttp3.", "okio.", "one.profiler.", "oracle.", "org.apache.", "org.aspectj.", "org.bouncycastle.", "org.bson.",
    "org.codehaus.", "org.eclipse.", "org.glassfish.", "org.gradle.", "org.h2.", "org.hibernate.", "org.jboss.", "org.joda.",
    "org.jooq.", "org.json.", "org.junit.", "org.mariadb.", "org.mockito.", "org.objectweb.", "org.openjdk.jmh.", "org.postgresql.",
    "org.redisson.", "org.slf4j.", "org.springframework.", "org.sqlite.", "org.thymeleaf.", "org.w3c.", "org.xerial.",
    "org.xml.", "org.xnio.", "org.yaml.", "reactor.", "redis.clients.", "retrofit2.", "software.amazon.", "tools.jackson.",
    "weblogic.",
];

/// Whether a class belongs to a widely used framework or library.
pub fn is_library(class: &str) -> bool {
    LIBRARIES.iter().any(|package| class.starts_with(package))
}

/// Whether a class belongs to the JDK or to a language's runtime.
pub(crate) fn is_runtime(class: &str) -> bool {
    RUNTIMES.iter().any(|package| class.starts_with(package))
}

/// Whether a Java method, as `pkg.Class.method`, is one to blame for what it calls.
pub fn is_site(method: &str) -> bool {
    !is_runtime(method) && !is_mechanism(method)
}

/// An exception's constructors and a profiler's hooks are on every stack of their kind, and a lambda's class only
/// forwards.
pub(crate) fn is_mechanism(name: &str) -> bool {
    name.ends_with("alloc_hook")
        || ["Throwable.<init>", "Exception.<init>", "Error.<init>", "$$Lambda"].iter().any(|part| name.contains(part))
}
