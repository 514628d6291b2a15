package cosmolite.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fills in parameters of type {@link Emulator}. Each test has an emulator of its own, which its {@code @BeforeEach}
 * and {@code @AfterEach} methods get too. If a {@code @BeforeAll} method asks for one, the class's tests share that,
 * but for those that add flags.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(CosmoliteExtension.class)
public @interface Cosmolite {
    /** Flags of the {@code cosmolite} command. Those of a method add to those of its class. */
    String[] value() default {};
}
