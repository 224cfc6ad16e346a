package healthy;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import java.util.logging.Logger;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;

/** Starts up as services do, loading classes for XML, time zones, logging and security, and then waits. */
public final class Sunrise {
    public static void main(String[] args) throws InterruptedException, ParserConfigurationException {
        DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument().createElement("configuration");
        String now = ZonedDateTime.now(ZoneId.of("Europe/Oslo")).format(DateTimeFormatter.RFC_1123_DATE_TIME);
        Logger.getLogger("sunrise").info("Instance " + UUID.randomUUID() + " started on " + now);
        System.out.println("running");
        Thread.sleep(Long.MAX_VALUE);
    }
}
