import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs one of its subclasses' small jobs. It takes a name and a scale. */
public class Workloads {
  static final int CHUNKS_A_MIB = 16;
  private static final int CHUNK_BYTES = 1 << 16;

  JavaSparkContext spark;
  private double scale;

  public static void main(String[] args) throws Exception {
    for (Workloads kind : List.of(new SqlWorkloads(), new RddWorkloads(), new IdleWorkloads())) {
      for (Method job : kind.getClass().getDeclaredMethods()) {
        if (job.getName().equalsIgnoreCase(args[0].replace("-", ""))) {
          kind.run(job, Double.parseDouble(args[1]));
        }
      }
    }
  }

  private void run(Method job, double scale) throws Exception {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      this.spark = spark;
      this.scale = scale;
      job.invoke(this);
      System.out.println("e2e: finished");
    }
  }

  int scaled(int amount) {
    return (int) (amount * scale);
  }

  JavaRDD<Integer> tasks(int count) {
    return spark.parallelize(IntStream.range(0, count).boxed().toList(), count);
  }

  static List<byte[]> chunks(int count) {
    return IntStream.range(0, count).mapToObj(n -> new byte[CHUNK_BYTES]).toList();
  }

  /** Without some, a job's CPU time would be mostly the first touch of each page. */
  static int work(byte[] bytes) {
    return IntStream.range(0, 36).map(pass -> Arrays.hashCode(bytes)).sum();
  }
}
