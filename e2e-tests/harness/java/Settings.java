import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.spark.util.Utils;

/** Prints the settings that Spark reads from each file, in hex. */
public class Settings {
  public static void main(String[] files) {
    for (String file : files) {
      StringBuilder line = new StringBuilder("e2e: settings");
      Utils.getPropertiesFromFile(file)
          .foreach(it -> line.append(" " + hex(it._1()) + "=" + hex(it._2())));
      System.out.println(line);
    }
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_16BE));
  }
}
