package shop;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

@Name("shop.Request")
@Label("Request")
@Category("Shop")
@StackTrace(false)
final class RequestEvent extends Event {
    @Label("Request Id")
    long requestId;

    @Label("Path")
    String path;

    @Label("Status")
    int status;
}
