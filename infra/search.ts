import { RemovalPolicy } from "aws-cdk-lib";
import { EbsDeviceVolumeType } from "aws-cdk-lib/aws-ec2";
import { Effect, type IGrantable, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Domain, EngineVersion, type IDomain, TLSSecurityPolicy } from "aws-cdk-lib/aws-opensearchservice";
import { Construct } from "constructs";

/** The OpenSearch domain. It has no access policy, so it answers only signed requests that IAM allows. */
export class Search extends Construct {
  readonly domain: IDomain;
  readonly url: string;
  readonly indexPrefix = "carrel";

  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.domain = new Domain(this, "Domain", {
      version: EngineVersion.OPENSEARCH_2_19,
      // The smallest node that AWS advises for production.
      capacity: { dataNodes: 1, dataNodeInstanceType: "t3.medium.search", multiAzWithStandbyEnabled: false },
      ebs: { volumeSize: 50, volumeType: EbsDeviceVolumeType.GP3 },
      encryptionAtRest: { enabled: true },
      nodeToNodeEncryption: true,
      enforceHttps: true,
      tlsSecurityPolicy: TLSSecurityPolicy.TLS_1_2,
      // It can be rebuilt from the buckets, and would go on being billed by the hour.
      removalPolicy: RemovalPolicy.DESTROY,
    });
    this.url = `https://${this.domain.domainEndpoint}`;
  }

  /** `Domain.grantRead` leaves out POST, which the client uses for any query with a body. */
  grantRead(grantee: IGrantable): void {
    const indexes = `${this.indexPrefix}-*`;
    const queries = ["_search", "_msearch", "_count", "_mget"].map((api) => `${indexes}/${api}`);
    this.#add(grantee, Effect.ALLOW, ["Get"], [indexes]);
    this.#add(grantee, Effect.ALLOW, ["Post"], queries);
    // A wildcard spans slashes, so the above alone would allow writing a document whose id is "_search".
    this.#add(grantee, Effect.DENY, ["Post"], ["*/*/*"]);
  }

  grantReadWrite(grantee: IGrantable): void {
    this.#add(grantee, Effect.ALLOW, ["Get", "Post", "Put"], [`${this.indexPrefix}-*`]);
  }

  #add({ grantPrincipal }: IGrantable, effect: Effect, methods: string[], paths: string[]): void {
    grantPrincipal.addToPrincipalPolicy(
      new PolicyStatement({
        effect,
        actions: methods.map((method) => `es:ESHttp${method}`),
        resources: paths.map((path) => `${this.domain.domainArn}/${path}`),
      }),
    );
  }
}
