import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import scala.Tuple2;

/** Small jobs that each use memory or executors in their own way. It takes a name and a scale. */
public class Workloads {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int CHUNKS_A_MIB = 16;
  /** What an executor holds outside Spark's accounts. */
  private static final List<byte[]> HELD = new ArrayList<>();

  static volatile byte[] garbage;

  private final JavaSparkContext spark;
  private final double scale;

  private Workloads(JavaSparkContext spark, double scale) {
    this.spark = spark;
    this.scale = scale;
  }

  public static void main(String[] args) throws Exception {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      Workloads workloads = new Workloads(spark, Double.parseDouble(args[1]));
      Workloads.class.getDeclaredMethod(args[0].replace("-", "")).invoke(workloads);
      System.out.println("e2e: finished");
    }
  }

  void sort() {
    discard(rows(3_000_000, 4).repartition(1).sortWithinPartitions("key"));
  }

  void join() {
    Dataset<Row> other = rows(1_500_000, 4).select(col("key"), col("text").as("other"));
    discard(rows(1_500_000, 4).hint("merge").join(other, "key"));
  }

  void skew() {
    int each = scaled(60_000);
    tasks(8)
        .flatMapToPair(task -> IntStream.range(0, each).mapToObj(n -> new Tuple2<>(n % 4 == 0 ? n : 1, new byte[400])).iterator())
        .groupByKey(8)
        .mapValues(values -> StreamSupport.stream(values.spliterator(), false).mapToInt(Workloads::work).sum())
        .count();
  }

  void cache() {
    int chunks = scaled(25 * CHUNKS_A_MIB);
    LongAccumulator computed = spark.sc().longAccumulator();
    JavaRDD<byte[]> cached =
        tasks(16)
            .flatMap(
                task -> {
                  computed.add(1);
                  return chunks(chunks).iterator();
                })
            .cache();
    for (int pass = 0; pass < 3; pass++) {
      cached.map(Arrays::hashCode).count();
    }
    System.out.println("e2e: recomputed " + (computed.value() - 16));
  }

  void ownobjects() {
    int chunks = scaled(500 * CHUNKS_A_MIB);
    tasks(12)
        .foreach(
            task -> {
              if (HELD.isEmpty()) {
                HELD.addAll(chunks(chunks));
              }
              churn(900);
            });
  }

  void collect() {
    int chunks = scaled(20 * CHUNKS_A_MIB);
    List<byte[]> all = tasks(24).flatMap(task -> churned(chunks(chunks), 200).iterator()).collect();
    tasks(2).foreach(task -> churn(500));
    System.out.println("e2e: collected " + all.size());
  }

  void parse() {
    discard(rows(1_200_000, 16).select(expr("from_json(to_json(struct(key, text)), 'key long, text string')")));
  }

  /** G1 keeps so large an array apart, so hardly any of the peak is garbage. */
  void arrays() {
    int bytes = scaled(600 << 20);
    tasks(6).map(task -> Arrays.hashCode(new byte[bytes])).collect();
  }

  void idle() {
    for (int stage = 0; stage < 3; stage++) {
      sleep(1, 9000);
    }
  }

  void waves() {
    sleep(8, 5000);
    sleep(5, 5000);
  }

  void bursty() {
    sleep(8, 1000);
    sleep(1, 14_000);
    sleep(4, 500);
    sleep(1, 6000);
  }

  void broadcast() {
    Dataset<Row> small = rows(2_000_000, 2).select(col("key"), col("text").as("other"));
    discard(rows(12_000_000, 6).join(small.hint("broadcast"), "key"));
  }

  void aggregate() {
    discard(rows(2_000_000, 2).groupBy("key").agg(expr("count(*)"), expr("max(length(text))")));
  }

  /** Each task leaves some more behind, as a look-up table that is never emptied does. */
  void growth() {
    int chunks = scaled(25 * CHUNKS_A_MIB);
    tasks(24)
        .foreach(
            task -> {
              HELD.addAll(churned(chunks(chunks), 50));
              garbage[0] = (byte) HELD.stream().limit(4L * chunks).mapToInt(Arrays::hashCode).sum();
            });
  }

  /** A task works a little too, so that there is CPU time to compare. */
  private void sleep(int tasks, int milliseconds) {
    int pause = scaled(milliseconds);
    tasks(tasks)
        .map(
            task -> {
              Thread.sleep(pause);
              return work(new byte[2 << 20]);
            })
        .collect();
  }

  private int scaled(int amount) {
    return (int) (amount * scale);
  }

  private JavaRDD<Integer> tasks(int count) {
    return spark.parallelize(IntStream.range(0, count).boxed().toList(), count);
  }

  private Dataset<Row> rows(int count, int partitions) {
    return SparkSession.builder()
        .getOrCreate()
        .range(0, scaled(count), 1, partitions)
        .select(expr("xxhash64(id) as key"), expr("repeat(string(id), 12) as text"));
  }

  private static void discard(Dataset<Row> rows) {
    rows.write().format("noop").mode("overwrite").save();
  }

  private static List<byte[]> chunks(int count) {
    return IntStream.range(0, count).mapToObj(n -> new byte[CHUNK_BYTES]).toList();
  }

  /** Without some, a job's CPU time would be mostly the first touch of each page. */
  private static int work(byte[] bytes) {
    return IntStream.range(0, 36).map(pass -> Arrays.hashCode(bytes)).sum();
  }

  private static <T> T churned(T kept, int mebibytes) {
    churn(mebibytes);
    return kept;
  }

  private static void churn(int mebibytes) {
    for (int n = 0; n < mebibytes * 1024; n++) {
      garbage = new byte[1024];
    }
  }
}
