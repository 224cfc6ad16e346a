package io.ferry.mapper;

import java.lang.reflect.Method;
import java.util.stream.IntStream;

/** Fault: RowBinder.assign searches for the setter by reflection, for every cell. */
public final class Importer {
    static volatile long imported;

    public static void main(String[] args) {
        new Thread(Importer::importForever, "import").start();
        System.out.println("running");
    }

    private static void importForever() {
        while (true) {
            imported += IntStream.range(0, 1000).mapToObj(Importer::readRow).filter(Passenger::isAdult).count();
        }
    }

    private static Passenger readRow(int row) {
        Passenger passenger = new Passenger();
        RowBinder.assign(passenger, "setAge", row % 90);
        RowBinder.assign(passenger, "setDeck", row % 7);
        return passenger;
    }

    public static final class Passenger {
        int age;
        int deck;

        Passenger() {}

        public void setAge(int age) {
            this.age = age;
        }

        public void setDeck(int deck) {
            this.deck = deck;
        }

        boolean isAdult() {
            return age >= 18;
        }
    }
}

final class RowBinder {
    static void assign(Object bean, String setter, int value) {
        try {
            for (Method method : bean.getClass().getMethods()) {
                if (method.getName().equals(setter)) {
                    method.invoke(bean, value);
                }
            }
        } catch (ReflectiveOperationException broken) {
            throw new IllegalStateException(broken);
        }
    }
}
