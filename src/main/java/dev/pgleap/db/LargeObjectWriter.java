package dev.pgleap.db;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Fills a large object by calling {@code lo_put} with binary arguments. A small object takes one
 * round trip, where {@code lo_open}, {@code lowrite} and {@code lo_close} take three.
 */
final class LargeObjectWriter implements Session.Sink {
  /** The OID of {@code lo_put(oid, bigint, bytea)}, the same on every server since 9.4. */
  private static final int LO_PUT = 3460;

  private static final short BINARY = 1;

  private final Wire wire;
  private final long oid;
  private final SendBuffer buffer;
  private final SendBuffer.Sender sender = this::put;
  private long position;

  LargeObjectWriter(Wire wire, long oid, SendBuffer buffer) {
    this.wire = wire;
    this.oid = oid;
    this.buffer = buffer;
    buffer.clear();
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    buffer.write(bytes, offset, length, sender);
  }

  /** Calls the server even for no bytes, so that a missing object is always noticed. */
  @Override
  public void finish() throws IOException {
    put(buffer.take());
  }

  private void put(ByteBuffer data) throws IOException {
    ByteBuffer call = ByteBuffer.allocate(34).putInt(LO_PUT);
    call.putShort((short) 1).putShort(BINARY); // One format for all arguments.
    call.putShort((short) 3);
    call.putInt(Integer.BYTES).putInt((int) oid);
    call.putInt(Long.BYTES).putLong(position);
    call.putInt(data.remaining());
    wire.send('F', call.flip(), data, ByteBuffer.allocate(2)); // The result may be text.
    wire.receive("", false);
    position += data.remaining();
  }
}
