package dev.pgleap.export;

import dev.pgleap.codec.Compressors;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;

/** A Parquet file on a stream, through those parts of the library that need no Hadoop. */
final class ParquetFile {
  /** How much of the least and the greatest value of a page or a row group is recorded. */
  private static final int BOUND_BYTES = 64;

  private final MessageType schema;
  private final ParquetFileWriter writer;

  ParquetFile(OutputStream out, MessageType schema) throws IOException {
    this.schema = schema;
    var mode = ParquetFileWriter.Mode.CREATE;
    writer =
        new ParquetFileWriter(new Output(out), schema, mode, 0, 0, BOUND_BYTES, BOUND_BYTES, true);
    writer.start();
  }

  /** Collects the compressed pages of a row group. */
  ColumnChunkPageWriteStore newPages(ParquetProperties properties) {
    BytesInputCompressor zstd = new ZstdPages();
    return ColumnChunkPageWriteStore.builder()
        .withSchema(schema)
        .withCompressorProvider(column -> zstd)
        .withAllocator(properties.getAllocator())
        .withColumnIndexTruncateLength(BOUND_BYTES)
        .withPageWriteChecksumEnabled(true)
        .build();
  }

  void addGroup(ColumnChunkPageWriteStore pages, long rows) throws IOException {
    writer.startBlock(rows);
    pages.flushToFileWriter(writer);
    writer.endBlock();
  }

  /** Writes the footer, and flushes the stream. */
  void end() throws IOException {
    writer.end(Map.of());
  }

  private static final class ZstdPages implements BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      var plain =
          new ByteArrayOutputStream(Math.toIntExact(page.size())) {
            byte[] compressed() {
              return Compressors.zstdFrame(buf, count);
            }
          };
      page.writeAllTo(plain);
      return BytesInput.from(plain.compressed());
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {}
  }

  /** Leaves the stream open, which is its owner's to close. */
  private static final class Output extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    Output(OutputStream out) {
      this.out = new BufferedOutputStream(out, OutputBuffer.MAX_PIECE);
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      out.flush();
    }
  }
}
