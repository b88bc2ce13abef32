import java.io.IOException;
import org.apache.spark.deploy.SparkSubmit;

/** Runs spark-submit on each line of tab-separated arguments, to save a JVM's start for each. */
public class Submitter {
  public static void main(String[] args) throws IOException {
    for (String line; (line = Idle.INPUT.readLine()) != null; ) {
      // A client-mode run leaves its conf here, where the next would inherit it.
      System.getProperties().keySet().removeIf(key -> key.toString().startsWith("spark."));
      try {
        new SparkSubmit().doSubmit(line.split("\t"));
        System.out.println("e2e: exit 0");
      } catch (Exception error) {
        error.printStackTrace(System.out);
        System.out.println("e2e: exit 1");
      }
    }
  }
}
