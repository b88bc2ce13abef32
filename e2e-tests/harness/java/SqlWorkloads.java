import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.RDDInfo;

/** Queries, whose memory is mostly Spark's own pool. */
class SqlWorkloads extends Workloads {
  void sort() {
    discard(rows(3_000_000, 4).repartition(1).sortWithinPartitions("key"));
  }

  void join() {
    Dataset<Row> other = rows(1_500_000, 4).select(col("key"), col("text").as("other"));
    discard(rows(1_500_000, 4).hint("merge").join(other, "key"));
  }

  void parse() {
    discard(rows(1_200_000, 16).select(expr("from_json(to_json(struct(key, text)), 'key long, text string')")));
  }

  void broadcast() {
    Dataset<Row> small = rows(2_000_000, 2).select(col("key"), col("text").as("other"));
    discard(rows(12_000_000, 6).join(small.hint("broadcast"), "key"));
  }

  void aggregate() {
    discard(rows(2_000_000, 2).groupBy("key").agg(expr("count(*)"), expr("max(length(text))")));
  }

  void window() {
    String place = "row_number() over (partition by key % 64 order by key)";
    discard(rows(2_000_000, 4).repartition(1).select(col("text"), expr(place)));
  }

  /** Its table cannot spill. */
  void hashJoin() {
    Dataset<Row> built = rows(2_000_000, 2).select(col("key"), col("text").as("other"));
    discard(rows(1_000_000, 2).join(built.hint("shuffle_hash"), "key"));
  }

  void tableCache() {
    Dataset<Row> cached = rows(3_000_000, 12).cache();
    for (int pass = 0; pass < 3; pass++) {
      cached.agg(expr("max(hash(text, " + pass + "))")).collect();
    }
    for (RDDInfo it : spark.sc().getRDDStorageInfo()) {
      System.out.println("e2e: recomputed " + it.diskSize());
    }
  }

  void lists() {
    discard(rows(1_500_000, 4).groupBy(expr("key % 8")).agg(expr("size(collect_list(text))")));
  }

  void parquet() {
    String folder = spark.getConf().get("spark.local.dir") + "/table";
    rows(2_000_000, 1).withColumn("part", expr("pmod(key, 6)")).write().partitionBy("part").parquet(folder);
    SparkSession.active().read().parquet(folder).agg(expr("max(text)")).collect();
  }

  void pivot() {
    Dataset<Row> cells = rows(1_500_000, 4).selectExpr("pmod(key, 5000) as row", "pmod(hash(text), 12) as cell");
    discard(cells.groupBy("row").pivot("cell").count());
  }

  void offHeap() {
    discard(rows(2_000_000, 2).dropDuplicates("key"));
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
}
