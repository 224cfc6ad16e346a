import type { FrameKind } from "./profile";

/** Whose code a frame is, in the order of the legend. */
export const CATEGORY_NAMES = {
  application: "Application",
  library: "JDK and libraries",
  native: "Native",
  cpp: "JVM and C++",
  kernel: "Kernel",
  label: "Label",
} as const;

export type Category = keyof typeof CATEGORY_NAMES;

const LIBRARY_PACKAGES = [
  "java javax jakarta jdk sun com.sun kotlin kotlinx scala groovy clojure akka reactor okhttp3 okio ch.qos",
  "com.fasterxml com.google com.mysql com.zaxxer io.grpc io.micrometer io.micronaut io.netty io.opentelemetry",
  "io.quarkus io.reactivex io.undertow io.vertx net.bytebuddy org.apache org.codehaus org.eclipse org.glassfish",
  "org.graalvm org.hibernate org.jboss org.junit org.openjdk org.postgresql org.slf4j org.springframework",
].flatMap((line) => line.split(" "));

const LIBRARY = new RegExp(`^(?:${LIBRARY_PACKAGES.join("|").replaceAll(".", "[./]")})[./]`);

export function categoryOf(name: string, kind: FrameKind): Category {
  switch (kind) {
    case "native":
    case "cpp":
    case "kernel":
    case "label":
      return kind;
    default:
      return LIBRARY.test(name) ? "library" : "application";
  }
}
