package dev.pgleap.store.s3;

import dev.pgleap.api.PgleapException;
import java.net.URI;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;

/**
 * The settings that AWS's own tools would use.
 *
 * @param endpoint null for AWS itself
 * @param credentials makes a provider that has nothing cached
 */
record Aws(@Nullable URI endpoint, String region, Supplier<AwsCredentialsProvider> credentials) {
  /** Asked in the wrong region, S3 names the right one. */
  private static final String FIRST_GUESS = "us-east-1";

  static Aws ofProcess() throws PgleapException {
    ProfileFile profiles;
    try {
      profiles = ProfileFile.defaultProfileFile();
    } catch (RuntimeException e) {
      // The SDK's words may quote the file.
      throw new PgleapException(
          "could not read AWS's config or credentials file", "check it with aws configure list");
    }
    return new Aws(
        findEndpoint(profiles),
        findRegion(),
        () ->
            DefaultCredentialsProvider.builder()
                .profileFile(ProfileFileSupplier.defaultSupplier())
                .build());
  }

  private static String findRegion() {
    // Of AWS's tools, only this SDK does not know the older variable.
    Optional<String> named =
        property("aws.region")
            .or(() -> variable("AWS_REGION"))
            .or(() -> variable("AWS_DEFAULT_REGION"));
    try {
      return named.orElseGet(() -> new DefaultAwsRegionProviderChain().getRegion().id());
    } catch (SdkException none) {
      return FIRST_GUESS;
    }
  }

  private static @Nullable URI findEndpoint(ProfileFile profiles) throws PgleapException {
    Optional<Profile> profile =
        profiles.profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow());
    Optional<Profile> services =
        profile
            .flatMap(it -> it.property("services"))
            .flatMap(name -> profiles.getSection("services", name));
    Optional<String> named =
        property("aws.endpointUrlS3")
            .or(() -> variable("AWS_ENDPOINT_URL_S3"))
            .or(() -> property("aws.endpointUrl"))
            .or(() -> variable("AWS_ENDPOINT_URL"))
            .or(() -> services.flatMap(it -> it.property("s3.endpoint_url")))
            .or(() -> profile.flatMap(it -> it.property("endpoint_url")));
    if (named.isEmpty()) {
      return null;
    }
    if (!named
        .get()
        .matches("(?i)https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./~-]*)?")) {
      throw new PgleapException(
          "the S3 endpoint is not a plain http or https URL",
          "set AWS_ENDPOINT_URL to such as https://store.example.org:9000");
    }
    return URI.create(named.get().replaceFirst("/+$", ""));
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).map(String::strip).filter(it -> !it.isEmpty());
  }

  private static Optional<String> property(String name) {
    return Optional.ofNullable(System.getProperty(name));
  }
}
