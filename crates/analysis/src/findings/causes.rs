//! The usual reasons why a call into a library costs more than it looks.

pub(crate) struct Cause {
    /// Follows a method's name: "`A.b` compiles ...".
    pub does: &'static str,
    pub advice: &'static str,
    /// Work that a healthy hot path never does, so that less of it makes a warning.
    pub is_waste: bool,
    /// It makes exceptions for its own ends, so they are its symptom and not its cause.
    pub makes_exceptions: bool,
    /// The beginnings of frames.
    pub frames: &'static [&'static str],
}

const fn waste(does: &'static str, advice: &'static str, frames: &'static [&'static str]) -> Cause {
    Cause { does, advice, is_waste: true, makes_exceptions: false, frames }
}

const fn habit(does: &'static str, advice: &'static str, frames: &'static [&'static str]) -> Cause {
    Cause { is_waste: false, ..waste(does, advice, frames) }
}

#[rustfmt::skip]
pub(super) const CAUSES: &[Cause] = &[
    waste("compiles a regular expression at each call",
        "Compile the Pattern once, in a static final field. String.matches, replaceAll and most uses of split compile theirs every time.",
        &["java.util.regex.Pattern.compile", "java.util.regex.Pattern.<init>"]),
    waste("builds a formatter at each call",
        "Build it once. DateTimeFormatter can be shared between threads; keep a SimpleDateFormat or DecimalFormat for each thread.",
        &["java.text.SimpleDateFormat.<init>", "java.text.DecimalFormat.<init>", "java.text.NumberFormat.get", "java.text.DateFormat.get",
          "java.text.MessageFormat.<init>", "java.time.format.DateTimeFormatter.ofPattern", "java.time.format.DateTimeFormatterBuilder.append"]),
    waste("builds a heavy, reusable object at each call", "Build it once, and share it.",
        &["com.fasterxml.jackson.databind.ObjectMapper.<init>", "com.google.gson.Gson.<init>", "javax.xml.bind.JAXBContext.newInstance",
          "jakarta.xml.bind.JAXBContext.newInstance", "javax.xml.parsers.DocumentBuilderFactory.new", "javax.xml.parsers.SAXParserFactory.new",
          "javax.xml.transform.TransformerFactory.new", "javax.xml.xpath.XPathFactory.new", "javax.crypto.Cipher.getInstance",
          "java.security.SecureRandom.<init>", "javax.net.ssl.SSLContext.init", "java.util.ServiceLoader"]),
    waste("uses reflection",
        "Look the class, method or field up once and keep it, or call it directly or through an interface.",
        &["java.lang.Class.getMethod", "java.lang.Class.getDeclared", "java.lang.Class.getField", "java.lang.Class.getConstructor",
          "java.lang.Class.forName", "java.lang.reflect.Method.", "java.lang.reflect.Field.", "java.lang.reflect.Constructor.",
          "java.lang.reflect.AccessibleObject.", "java.lang.invoke.MethodHandles$Lookup.find", "java.beans.Introspector."]),
    // A logger makes exceptions to find its caller.
    Cause { makes_exceptions: true, ..waste("logs",
        "Log less on this path: raise the level, guard costly messages, leave the caller's location out of the layout, or append asynchronously.",
        &["java.util.logging.", "org.slf4j.", "ch.qos.logback.", "org.apache.log4j.", "org.apache.logging.", "org.jboss.logmanager.",
          "java.io.PrintStream.print"]) },
    waste("fills in stack traces", "Return a value for an expected outcome instead of throwing, and do not walk the stack on this path.",
        &["java.lang.Throwable.", "java.lang.Thread.getStackTrace", "java.lang.StackWalker."]),
    waste("searches a list from end to end",
        "Keep the items in a HashSet or HashMap, or walk a linked list with an iterator.",
        &["java.util.ArrayList.contains", "java.util.ArrayList.indexOf", "java.util.ArrayList.lastIndexOf", "java.util.ArrayList.remove",
          "java.util.LinkedList.contains", "java.util.LinkedList.indexOf", "java.util.LinkedList.get", "java.util.LinkedList.node",
          "java.util.Vector.contains", "java.util.Vector.indexOf", "java.util.Arrays$ArrayList.contains", "java.util.ArrayDeque.contains",
          "java.util.AbstractCollection.contains", "java.util.HashMap.containsValue", "java.util.PriorityQueue.indexOf",
          "java.util.concurrent.CopyOnWriteArrayList.contains", "java.util.concurrent.CopyOnWriteArrayList.indexOf"]),
    waste("uses keys whose hash codes collide", "Give the key's class a hashCode that spreads its values.", &["java.util.HashMap$TreeNode."]),
    habit("grows collections step by step", "Give the collection its expected size when it is made, or reuse it.",
        &["java.util.HashMap.resize", "java.util.ArrayList.grow", "java.util.Hashtable.rehash", "java.util.ArrayDeque.grow",
          "java.util.Vector.grow", "java.util.concurrent.ConcurrentHashMap.transfer", "java.util.concurrent.CopyOnWriteArrayList.add",
          "java.io.ByteArrayOutputStream.grow", "java.io.ByteArrayOutputStream.ensureCapacity"]),
    habit("builds strings",
        "Append to one StringBuilder of the right size instead of using + or String.format in a loop, and build no text that nobody reads.",
        &["java.lang.StringBuilder.", "java.lang.StringBuffer.", "java.lang.StringConcatHelper.", "java.lang.String$$StringConcat",
          "java.lang.String.concat", "java.lang.String.format"]),
    habit("boxes numbers", "Use primitive variables and arrays, or a collection of primitives.",
        &["java.lang.Integer.valueOf", "java.lang.Long.valueOf", "java.lang.Double.valueOf", "java.lang.Float.valueOf"]),
];

/// Its position in [`CAUSES`].
pub(super) fn cause_of(frame: &str) -> Option<usize> {
    CAUSES.iter().position(|cause| cause.frames.iter().any(|start| frame.starts_with(start)))
}
