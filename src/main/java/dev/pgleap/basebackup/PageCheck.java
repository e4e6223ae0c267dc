package dev.pgleap.basebackup;

import dev.pgleap.api.CorruptBackupException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the pages that are read of one file, and remembers those that fail. */
final class PageCheck {
  private static final int MOST_REMEMBERED = 1000;

  private final Backup backup;
  private final String path;

  /** Null if the file's pages are not checked. */
  private final Names.@Nullable Page first;

  private final List<Integer> failed = new ArrayList<>();

  /** Pages that fail, but changed during the backup, so that replay will replace them. */
  private final List<Integer> torn = new ArrayList<>();

  private @Nullable Pages pages;
  private int sound;
  private boolean sawZeros;

  /** While a tar's control file is still to come, its pages are taken to have checksums. */
  PageCheck(Backup backup, String path) {
    this.backup = backup;
    this.path = path;
    boolean possible =
        backup.control().map(file -> file.dataChecksums() && file.usualBlocks()).orElse(true);
    first = possible && backup.audit.checksContents(path) ? Names.firstPage(path) : null;
  }

  boolean isOn() {
    return first != null;
  }

  void check(ByteBuffer blocks, int firstBlock) {
    if (first == null) {
      return;
    }
    if (pages == null) {
      pages = new Pages();
    }
    IntBuffer words = blocks.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    int end = firstBlock + blocks.remaining() / Pages.BYTES;
    for (int block = firstBlock; block < end; block++) {
      switch (pages.check(words, first.block() + block)) {
        case SOUND -> sound++;
        case ZEROS -> sawZeros = true;
        case FAILS -> {
          List<Integer> kind = backup.audit.isDuringBackup(pages.lsn()) ? torn : failed;
          if (kind.size() < MOST_REMEMBERED) {
            kind.add(block);
          }
        }
      }
    }
  }

  /** Whether a page was read that cannot vouch for itself. */
  boolean needsFileChecksum() {
    return sawZeros || !torn.isEmpty() || !failed.isEmpty();
  }

  /** Reports a wrong file checksum, at the pages that explain it if any do. */
  void blame(String mismatch) throws CorruptBackupException {
    List<Integer> blocks = failed.isEmpty() ? torn : failed;
    if (blocks.isEmpty() || (sound == 0 && backup.control().isEmpty())) {
      throw backup.damaged(path, mismatch);
    }
    for (int block : blocks) {
      backup.run.found(backup.damaged(path, block, "the page fails its checksum; " + mismatch));
    }
  }

  /** The file is as the server sent it, or may be, so the verdict on its pages has to wait. */
  void leaveToAudit() {
    if (first != null) {
      backup.audit.passed(sound);
      for (int block : failed) {
        backup.audit.suspect(first.plus(block), path, block);
      }
    }
  }
}
