package dev.pgleap.io;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;

/** Inflates bare deflate data with Intel's ISA-L. For one thread at a time. */
public final class IsalInflater {
  // The fields of struct inflate_state in igzip_lib.h.
  private static final int NEXT_OUT = 0;
  private static final int AVAIL_OUT = 8;
  private static final int NEXT_IN = 16;
  private static final int AVAIL_IN = 32;
  private static final int READ_IN_LENGTH = 36;
  private static final int BLOCK_STATE = 21160;
  private static final int BLOCK_FINISH = 5;

  /** The struct has 87,368 bytes in version 2.30. */
  private static final int STATE_BYTES = 128 << 10;

  private static final int INPUT_BYTES = 64 << 10;

  /** The library compares block headers beyond the end of its input, so it reads a padded copy. */
  private static final byte[] PADDING = new byte[256];

  private final ByteBuffer state =
      ByteBuffer.allocateDirect(STATE_BYTES + INPUT_BYTES + PADDING.length)
          .order(ByteOrder.nativeOrder());
  private final long address = Pointer.nativeValue(Native.getDirectBufferPointer(state));

  /** The last eight bytes that were consumed, the latest one lowest. */
  private long latestInput;

  private int overreadBytes;

  /** Needs {@link #isAvailable}. */
  public IsalInflater() {
    reset();
  }

  /** The first call loads JNA and the library. */
  public static boolean isAvailable() {
    try {
      return Loaded.WORKS;
    } catch (LinkageError e) {
      return false;
    }
  }

  /**
   * Inflates until the input is used up or the output, which is direct, is full.
   *
   * @return whether the data has ended, with all its output delivered
   */
  public boolean inflate(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    int offered = Math.min(in.remaining(), INPUT_BYTES);
    state.put(STATE_BYTES, in, in.position(), offered).put(STATE_BYTES + offered, PADDING);
    state.putLong(NEXT_IN, address + STATE_BYTES).putInt(AVAIL_IN, offered);
    long target = Pointer.nativeValue(Native.getDirectBufferPointer(out)) + out.position();
    state.putLong(NEXT_OUT, target).putInt(AVAIL_OUT, out.remaining());
    int status = Calls.isal_inflate(address);
    out.position(out.limit() - state.getInt(AVAIL_OUT));
    if (status != 0) {
      throw new DataFormatException(
          switch (status) {
            case -2 -> "invalid code";
            case -3 -> "invalid distance too far back";
            default -> "invalid block";
          });
    }
    boolean finished = state.getInt(BLOCK_STATE) == BLOCK_FINISH;
    int unused = state.getInt(AVAIL_IN) + (finished ? state.getInt(READ_IN_LENGTH) / 8 : 0);
    overreadBytes = Math.max(0, unused - offered);
    int end = in.position() + Math.max(0, offered - unused);
    for (int at = Math.max(in.position(), end - Long.BYTES); at < end; at++) {
      latestInput = latestInput << 8 | (in.get(at) & 0xff);
    }
    in.position(end);
    return finished;
  }

  /** The bytes beyond the end of the data that earlier calls consumed: eight at most. */
  public byte[] overread() {
    byte[] bytes = new byte[overreadBytes];
    ByteBuffer.allocate(Long.BYTES).putLong(latestInput).get(Long.BYTES - bytes.length, bytes);
    return bytes;
  }

  public void reset() {
    Calls.isal_inflate_init(address);
  }

  private static final class Calls {
    private Calls() {}

    static native void isal_inflate_init(long state);

    static native int isal_inflate(long state);
  }

  private static final class Loaded {
    /** The copy for Linux x86-64 that the jar carries, then the system's. */
    private static final List<String> NAMES =
        List.of("gkl_compression", "libisal.so.2", "isal", "/opt/homebrew/lib/libisal.dylib");

    static final boolean WORKS = load();

    private Loaded() {}

    private static boolean load() {
      String chosen = System.getProperty("pgleap.isal");
      return !"off".equals(chosen)
          && Platform.is64Bit()
          && (chosen == null ? NAMES : List.of(chosen)).stream().anyMatch(Loaded::bind);
    }

    private static boolean bind(String name) {
      Map<String, Object> options = new HashMap<>();
      options.put(Library.OPTION_CLASSLOADER, Calls.class.getClassLoader());
      // RTLD_LAZY alone, so that the zlib inside the bundled copy stands in for no other.
      options.put(Library.OPTION_OPEN_FLAGS, 1);
      try {
        Native.register(Calls.class, NativeLibrary.getInstance(name, options));
        // A version with another struct would fail to inflate this "a".
        ByteBuffer out = ByteBuffer.allocateDirect(8);
        ByteBuffer in = ByteBuffer.wrap(HexFormat.of().parseHex("4b040000000000"));
        return new IsalInflater().inflate(in, out) && out.position() == 1 && in.position() == 3;
      } catch (LinkageError | DataFormatException e) {
        return false;
      }
    }
  }
}
