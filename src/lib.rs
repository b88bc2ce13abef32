//! Makes the sizes that Spark hands out agree with those that Kubernetes accounts for.
