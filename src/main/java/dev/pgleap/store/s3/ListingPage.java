package dev.pgleap.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * One answer to ListObjectsV2.
 *
 * @param folders the common prefixes, each with its closing slash
 * @param next the token of the next page; null on the last
 */
public record ListingPage(List<Item> objects, List<String> folders, @Nullable String next) {
  /** An object; its ETag is empty if the store gives none. */
  public record Item(String key, long size, String etag) {}

  /** Takes the listing's name for messages. */
  public static ListingPage parse(byte[] xml, String name) throws PgleapException {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder parser = factory.newDocumentBuilder();
      parser.setErrorHandler(new DefaultHandler()); // The default one prints.
      ListingPage page = of(parser.parse(new ByteArrayInputStream(xml)).getDocumentElement());
      if (page != null) {
        return page;
      }
    } catch (IOException
        | SAXException
        | ParserConfigurationException
        | IllegalArgumentException e) {
      // The text may be anything, so it is not quoted.
    }
    throw new PgleapException(
        name + ": the answer is no whole S3 listing",
        "check that AWS_ENDPOINT_URL names an S3 store");
  }

  private static @Nullable ListingPage of(Element root) {
    boolean encoded = text(root, "EncodingType").equals("url");
    UnaryOperator<String> decode = text -> encoded ? URLDecoder.decode(text, UTF_8) : text;
    List<Item> objects = new ArrayList<>();
    for (Node each : children(root, "Contents")) {
      String key = decode.apply(text(each, "Key"));
      objects.add(new Item(key, Long.parseLong(text(each, "Size")), text(each, "ETag")));
    }
    List<String> folders =
        children(root, "CommonPrefixes").stream()
            .map(it -> decode.apply(text(it, "Prefix")))
            .toList();
    String next =
        text(root, "IsTruncated").equals("true") ? text(root, "NextContinuationToken") : null;
    boolean sound =
        root.getTagName().startsWith("ListBucket")
            && !"".equals(next)
            && objects.stream().allMatch(item -> item.size() >= 0);
    return sound ? new ListingPage(objects, folders, next) : null;
  }

  private static String text(Node parent, String name) {
    List<Node> found = children(parent, name);
    Node text = found.isEmpty() ? null : found.get(0).getFirstChild();
    return text == null ? "" : Objects.toString(text.getNodeValue(), "");
  }

  private static List<Node> children(Node parent, String name) {
    List<Node> found = new ArrayList<>();
    for (Node child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child.getNodeName().equals(name)) {
        found.add(child);
      }
    }
    return found;
  }
}
