import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.LongAccumulator;
import scala.Tuple2;

/** Jobs with objects of their own, much of which Spark does not count. */
class RddWorkloads extends Workloads {
  private static final List<byte[]> HELD = new ArrayList<>();
  private static final List<ByteBuffer> BUFFERS = new ArrayList<>();

  static volatile byte[] garbage;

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

  /** G1 keeps so large an array apart, so hardly any of the peak is garbage. */
  void arrays() {
    int bytes = scaled(600 << 20);
    tasks(6).map(task -> Arrays.hashCode(new byte[bytes])).collect();
  }

  /** The JVM allows direct buffers only as much as the heap's size. */
  void buffers() {
    int count = scaled(700);
    tasks(4)
        .foreach(
            task -> {
              while (BUFFERS.size() < count) {
                BUFFERS.add(ByteBuffer.allocateDirect(1 << 20));
              }
              work(new byte[16 << 20]);
            });
  }

  /** Each of these takes a whole region of G1's in a heap of 2g or less, which is twice its size. */
  void halfregions() {
    int count = scaled(1000);
    tasks(4)
        .foreach(
            task -> {
              while (HELD.size() < count) {
                HELD.add(new byte[512 << 10]);
              }
              work(new byte[16 << 20]);
            });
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

  void lookUp() {
    int count = scaled(600_000);
    Map<Integer, String> names = new HashMap<>();
    IntStream.range(0, count).forEach(n -> names.put(n, "name " + n));
    Broadcast<Map<Integer, String>> shared = spark.broadcast(names);
    tasks(8).map(task -> IntStream.range(0, 12 * count).map(n -> shared.value().get(n % count).length()).sum()).collect();
  }

  /** Pages pass their rank along cached links, three times over. */
  void ranks() {
    int each = scaled(40_000);
    LongAccumulator computed = spark.sc().longAccumulator();
    JavaPairRDD<Integer, int[]> links =
        tasks(4)
            .flatMapToPair(task -> IntStream.range(task * each, (task + 1) * each).mapToObj(n -> new Tuple2<>(n, new int[400])).iterator())
            .partitionBy(new HashPartitioner(4))
            .mapPartitionsToPair(
                pages -> {
                  computed.add(1);
                  return pages;
                },
                true)
            .cache();
    JavaPairRDD<Integer, Double> ranks = links.mapValues(targets -> 1.0);
    for (int round = 0; round < 3; round++) {
      ranks =
          links
              .join(ranks)
              .mapToPair(page -> new Tuple2<>((page._1() + Arrays.hashCode(page._2()._1())) % (4 * each), page._2()._2() / 2))
              .reduceByKey(new HashPartitioner(4), Double::sum);
    }
    ranks.count();
    System.out.println("e2e: recomputed " + (computed.value() - 4));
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
