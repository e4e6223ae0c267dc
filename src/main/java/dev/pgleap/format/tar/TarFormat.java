package dev.pgleap.format.tar;

import dev.pgleap.api.MessageListener;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Container;
import dev.pgleap.format.Diagnosis;
import dev.pgleap.format.MemberNames;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocReader;
import java.io.IOException;
import java.io.InputStream;

/** Opens a tar archive: see formats/tar.md. */
public final class TarFormat {
  private TarFormat() {}

  /** Whether these first bytes of a file, as raw text, are a tar header. */
  public static boolean recognises(String head) {
    return head.length() >= TarMembers.BLOCK
        && (head.startsWith("ustar", 257)
            || head.startsWith(MemberNames.TOC + '\0')
            || TarMembers.parse(head.substring(0, TarMembers.BLOCK).getBytes(Encoding.RAW), 0)
                != null);
  }

  public static Container open(ArchiveFile file, MessageListener messages) throws IOException {
    TarMembers members = new TarMembers(file.input(), file.cursor());
    for (TarMembers.Member member; (member = members.peek()) != null; members.skip(member)) {
      if (member.name().equals(MemberNames.TOC)) {
        members.enter(member, "the table of contents");
        InputStream text = new RunsStream(members);
        Toc toc = TocReader.read(text, file.input().name() + " (toc.dat)", messages);
        boolean ended = text.read() < 0;
        if (toc.header().custom()) {
          throw members.damaged("expected format (3) differs from format found in file (1)");
        }
        return file.input().forwardOnly()
            ? new PipedTar(file, toc, ended, members)
            : new SeekableTar(file, toc, ended);
      }
      Diagnosis.refuseForeignTar(file.input(), member.name());
    }
    throw Diagnosis.ofTarWithoutToc(file.input().name());
  }
}
