import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import cosmolite.junit.Cosmolite;
import cosmolite.junit.CosmoliteException;
import cosmolite.junit.Emulator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;

@Cosmolite
class SharingTest {
    private static final List<Emulator> OWN = new ArrayList<>();
    private static Emulator shared;

    @BeforeAll
    static void share(Emulator emulator) {
        shared = emulator;
    }

    @RepeatedTest(2)
    void testsShareTheEmulatorOfTheirClass(Emulator emulator) {
        assertSame(shared, emulator);
        assertEquals(1, emulator.regions().size());
    }

    @RepeatedTest(2)
    @Cosmolite({"--region", "West US", "--region", "East US"})
    void aTestWithFlagsHasItsOwn(Emulator emulator) {
        assertEquals(2, emulator.regions().size());
        OWN.add(emulator);
    }

    @AfterAll
    static void thoseHaveStopped() {
        assertNotSame(OWN.get(0), OWN.get(1));
        assertThrows(CosmoliteException.class, OWN.get(1)::clock);
    }
}
