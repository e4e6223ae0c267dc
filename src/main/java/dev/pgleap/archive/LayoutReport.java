package dev.pgleap.archive;

import dev.pgleap.api.CorruptArchiveException;
import java.util.List;

/**
 * What a container found outside its entries' data.
 *
 * @param checksummed whether a checksum covered all data that was read
 */
public record LayoutReport(
    List<CorruptArchiveException> damage, List<String> warnings, boolean checksummed) {}
