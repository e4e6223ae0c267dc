package dev.pgleap.spark;

import dev.pgleap.api.TableSplit;
import java.net.URI;
import org.apache.spark.sql.connector.read.InputPartition;

/**
 * What one task reads.
 *
 * @param archive the name of the archive's file or folder
 * @param file the file to open, which for a folder is its table of contents
 * @param modified when that had last been written as the driver read it
 */
record DumpPartition(String archive, URI file, long modified, TableSplit split)
    implements InputPartition {}
