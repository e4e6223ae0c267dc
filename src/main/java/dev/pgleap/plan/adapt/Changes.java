package dev.pgleap.plan.adapt;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells of each change once, however many steps it touches. Safe to share between threads. */
public final class Changes {
  private final Toc toc;
  private final MessageListener messages;
  private final Set<String> told = ConcurrentHashMap.newKeySet();

  public Changes(Toc toc, MessageListener messages) {
    this.toc = toc;
    this.messages = messages;
  }

  public void adapted(Cause cause, @Nullable TocEntry entry, String text, @Nullable String hint) {
    tell(cause, Finding.Kind.ADAPTATION, entry, new Message(Message.Level.NOTE, text, hint));
  }

  public void skipped(Cause cause, @Nullable TocEntry entry, String text) {
    tell(cause, Finding.Kind.SKIPPED, entry, Message.note(text));
  }

  public void tell(Cause cause, Finding.Kind kind, @Nullable TocEntry entry, Message message) {
    if (told.add(message.text())) {
      cause.tell(messages, kind, toc, entry, message);
    }
  }

  /** A raw name, for people. */
  public String name(String raw) {
    return toc.encoding().display(Quoting.identifier(raw));
  }
}
