/** Least squares with errors clustered by position. */
import { CholeskyDecomposition, inverse, Matrix, SingularValueDecomposition } from 'ml-matrix';
import { range } from '../core/lists.ts';
import { clusterSums } from './clusters.ts';
import { type Estimate, effectsOf } from './estimate.ts';

export interface Point {
  cluster: string;
  x: number;
  y: number;
}

/** The slope of y on x, with an intercept. */
export function slopeOf(points: Point[]): Estimate | undefined {
  const observations = points.map(({ cluster, x, y }) => ({ cluster, terms: [1, x, y, x * x, x * y] }));
  return effectsOf(observations, ([n, x, y, xx, xy]) => {
    const spread = n * xx - x * x;
    return [spread > 1e-12 * n * xx ? (n * xy - x * y) / spread : Number.NaN];
  })[0];
}

export interface Observation {
  cluster: string;
  y: number;
  x: number[];
}

export interface Coefficient extends Estimate {
  term: string;
  /** Cluster-robust, with the small-sample factor that statsmodels and Stata use. */
  standardError: number;
}

export interface Regression {
  coefficients: Coefficient[];
  /** Terms that do not vary, or that earlier terms determine. */
  dropped: string[];
}

function independentColumns(design: Matrix): number[] {
  const products = design.transpose().mmul(design);
  const kept: number[] = [];
  for (const column of range(design.columns)) {
    const tried = [...kept, column];
    if (new SingularValueDecomposition(products.selection(tried, tried)).condition < 1e11) kept.push(column);
  }
  return kept;
}

/** From the sums of x·xᵀ, row by row, and then of x·y. */
function solveNormal(sums: number[], size: number): number[] {
  const factored = new CholeskyDecomposition(Matrix.from1DArray(size, size, sums.slice(0, size * size)));
  const regular = factored.isPositiveDefinite() && factored.lowerTriangularMatrix.diag().every((value) => value > 1e-5);
  return regular
    ? factored.solve(Matrix.columnVector(sums.slice(size * size))).to1DArray()
    : range(size).map(() => Number.NaN);
}

/** An intercept is added, as the first coefficient. Nothing is given when there are too few observations or clusters. */
export function regress(terms: string[], observations: Observation[], leastReach = 0): Regression | undefined {
  const names = ['intercept', ...terms];
  if (observations.length <= names.length) return undefined;
  const whole = new Matrix(observations.map(({ x }) => [1, ...x]));
  const kept = independentColumns(whole);
  const design = whole.subMatrixColumn(kept);
  const rows = design.to2DArray();
  const products = observations.map(({ cluster, y }, index) => ({
    cluster,
    terms: [...rows[index].flatMap((a) => rows[index].map((b) => a * b)), ...rows[index].map((a) => a * y)],
  }));
  const estimates = effectsOf(products, (sums) => solveNormal(sums, kept.length), leastReach);
  if (!estimates.every((estimate) => estimate !== undefined) || estimates[0].clusters < 2) return undefined;

  const scores = observations.map(({ cluster, y }, index) => {
    const residual = rows[index].reduce((rest, value, term) => rest - value * estimates[term].mean, y);
    return { cluster, terms: rows[index].map((value) => value * residual) };
  });
  const byCluster = new Matrix(clusterSums(scores));
  const bread = inverse(design.transpose().mmul(design));
  const { n, clusters } = estimates[0];
  const correction = (clusters / (clusters - 1)) * ((n - 1) / (n - kept.length));
  const variances = bread.mmul(byCluster.mmul(byCluster.transpose())).mmul(bread).diag();
  return {
    coefficients: estimates.map((estimate, term) => ({
      term: names[kept[term]],
      ...estimate,
      standardError: Math.sqrt(Math.max(0, correction * variances[term])),
    })),
    dropped: names.filter((_, column) => !kept.includes(column)),
  };
}
