// Offers the kernels to ONNX Runtime as backfire.Multiply and backfire.Attend.
#include <stdlib.h>

#include "attend.h"
#include "multiply.h"

// The runtime's C interface is a table of functions that only grows. These are their places in onnxruntime_c_api.h.
#define API_VERSION 17
enum {
  CreateStatus = 0,
  CreateCustomOpDomain = 26,
  CustomOpDomain_Add = 27,
  AddCustomOpDomain = 28,
  GetTensorMutableData = 51,
  GetTensorElementType = 60,
  GetDimensions = 62,
  GetTensorTypeAndShape = 65,
  KernelInfoGetAttribute_float = 85,
  KernelInfoGetAttribute_int64 = 86,
  KernelContext_GetInput = 90,
  KernelContext_GetOutput = 91,
  ReleaseTensorTypeAndShapeInfo = 99,
  KernelContext_ParallelFor = 274,
};

// NULL, unless something failed.
typedef void *Status;
static Status (*const *api)();

#define TRY(call)                 \
  do {                            \
    const Status status = (call); \
    if (status) return status;    \
  } while (0)

static Status out_of_memory(void) { return api[CreateStatus](1, "Out of memory."); }

typedef struct {
  void *data;
  Element element;
  size_t shape[3];
} Tensor;

static Status read_inputs(void *context, Tensor *inputs, size_t count) {
  for (size_t index = 0; index < count; index++) {
    void *value, *description;
    TRY(api[KernelContext_GetInput](context, index, &value));
    TRY(api[GetTensorMutableData](value, &inputs[index].data));
    TRY(api[GetTensorTypeAndShape](value, &description));
    TRY(api[GetTensorElementType](description, &inputs[index].element));
    TRY(api[GetDimensions](description, inputs[index].shape, (size_t)3));
    api[ReleaseTensorTypeAndShapeInfo](description);
  }
  return NULL;
}

static Status make_output(void *context, size_t rows, size_t columns, float **data) {
  void *value;
  TRY(api[KernelContext_GetOutput](context, (size_t)0, (size_t[]){rows, columns}, (size_t)2, &value));
  return api[GetTensorMutableData](value, data);
}

// A node's attributes, which both operators have.
typedef struct {
  size_t threads;
  float scale;
} Settings;

static Status multiply(const Settings *settings, void *context) {
  Tensor inputs[2];
  TRY(read_inputs(context, inputs, 2));
  const Tensor x = inputs[0], weights = inputs[1];
  Product product = {
      .x = x.data,
      .weights = {weights.data, weights.element, weights.shape[0], weights.shape[1]},
      .tokens = x.shape[0],
      .parts = settings->threads,
  };
  TRY(make_output(context, product.tokens, product.weights.rows, &product.y));
  return api[KernelContext_ParallelFor](context, multiply_part, product.parts, (size_t)0, &product);
}

// It takes the queries, the past and the fresh keys, the past and the fresh values, and the mask.
static Status attend(const Settings *settings, void *context) {
  Tensor inputs[6];
  TRY(read_inputs(context, inputs, 6));
  const Tensor query = inputs[0], past = inputs[1], fresh = inputs[2], mask = inputs[5];
  Attention attention = {
      .query = query.data,
      .past = {past.data, inputs[3].data, past.shape[0]},
      .fresh = {fresh.data, inputs[4].data, fresh.shape[0]},
      .mask = mask.data,
      .queries = query.shape[0],
      .heads = query.shape[1],
      .kv_heads = past.shape[1],
      .head_size = query.shape[2],
      .mask_heads = mask.shape[0],
      .parts = settings->threads,
      .scale = settings->scale,
  };
  TRY(make_output(context, attention.queries, attention.heads * attention.head_size, &attention.mixed));
  attention.scratch = aligned_alloc(CACHE_LINE, attention.parts * scratch_bytes(attention.head_size));
  if (!attention.scratch) return out_of_memory();
  const Status status = api[KernelContext_ParallelFor](context, attend_part, attention.parts, (size_t)0, &attention);
  free(attention.scratch);
  return status;
}

// OrtCustomOp as it is at API_VERSION, and then two fields of our own.
typedef struct {
  uint32_t version;
  void *create, *get_name, *get_provider, *get_input_type, *get_input_count, *get_output_type, *get_output_count;
  void *compute, *destroy, *get_input_kind, *get_output_kind, *get_input_memory, *variadic[4];
  void *create_or_fail, *compute_or_fail, *infer_shape, *get_first_version, *get_last_version;
  const char *name;
  size_t inputs;
} Operator;

static Status create(const Operator *operator, const void *table, const void *node, Settings **settings) {
  *settings = malloc(sizeof(Settings));
  if (!*settings) return out_of_memory();
  TRY(api[KernelInfoGetAttribute_int64](node, "threads", &(*settings)->threads));
  if (operator->compute_or_fail != attend) return NULL;
  return api[KernelInfoGetAttribute_float](node, "scale", &(*settings)->scale);
}

static const char *name_of(const Operator *operator) { return operator->name; }
static size_t input_count(const Operator *operator) { return operator->inputs; }
// 0 stands for any type, which only the weights may have.
static int input_type(const Operator *operator, size_t index) {
  return operator->compute_or_fail == multiply && index == 1 ? 0 : FLOAT32;
}
static int output_type(void) { return FLOAT32; }
static size_t one(void) { return 1; }
// It stands for the CPU's provider, for an operand that is required, and for ordinary memory.
static size_t zero(void) { return 0; }

static Operator operator_of(const char *name, size_t inputs, void *compute) {
  return (Operator){
      .version = API_VERSION,
      .get_name = name_of,
      .get_provider = zero,
      .get_input_type = input_type,
      .get_input_count = input_count,
      .get_output_type = output_type,
      .get_output_count = one,
      .destroy = free,
      .get_input_kind = zero,
      .get_output_kind = zero,
      .get_input_memory = zero,
      .create_or_fail = create,
      .compute_or_fail = compute,
      .name = name,
      .inputs = inputs,
  };
}

// The runtime calls this for each session that is given the library. The domain must outlive them all.
__attribute__((visibility("default"))) Status RegisterCustomOps(void *options, void *(*const *base)(uint32_t)) {
  static Operator operators[2];
  static void *domain;
  if (!domain) {
    api = base[0](API_VERSION);
    operators[0] = operator_of("Multiply", 2, multiply);
    operators[1] = operator_of("Attend", 6, attend);
    TRY(api[CreateCustomOpDomain]("backfire", &domain));
    for (int index = 0; index < 2; index++) TRY(api[CustomOpDomain_Add](domain, &operators[index]));
  }
  return api[AddCustomOpDomain](options, domain);
}
