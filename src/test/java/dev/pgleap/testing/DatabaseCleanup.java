package dev.pgleap.testing;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Drops each test class's databases, which would otherwise add up to gigabytes. */
public final class DatabaseCleanup implements AfterAllCallback {
  @Override
  public void afterAll(ExtensionContext context) {
    if (context.getRequiredTestClass().getEnclosingClass() == null) {
      Server.dropSharedDatabases();
    }
  }
}
