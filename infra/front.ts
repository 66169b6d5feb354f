import { Duration } from "aws-cdk-lib";
import { Certificate } from "aws-cdk-lib/aws-certificatemanager";
import {
  AllowedMethods,
  CachedMethods,
  CachePolicy,
  Distribution,
  type DistributionProps,
  FunctionEventType,
  HttpVersion,
  type IOrigin,
  OriginRequestPolicy,
  SecurityPolicyProtocol,
  ViewerProtocolPolicy,
} from "aws-cdk-lib/aws-cloudfront";
import { FunctionUrlOrigin, OriginGroup } from "aws-cdk-lib/aws-cloudfront-origins";
import { FunctionUrlAuthType, type IFunction, InvokeMode } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { HAND_OVER_STATUS } from "../shared/config/hand-over.ts";
import { addressPacker } from "./address-packer.ts";

/** CloudFront keeps these for 10 s even with caching off. */
const CACHED_ERRORS = [404, 414, 500, 501, 502, 503, 504];

export const UNCACHED = {
  // Another site's script asks first before it sends a header such as Accept-Datetime.
  allowedMethods: AllowedMethods.ALLOW_GET_HEAD_OPTIONS,
  // Every answer rests on the access rules of the moment.
  cachePolicy: CachePolicy.CACHING_DISABLED,
  originRequestPolicy: OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
  // Compression would drop the Content-Length of a raw capture.
  compress: false,
};

/** The part of a behaviour that leads to a function, which then answers its distribution alone. */
export function behind(lambda: IFunction, invokeMode: InvokeMode) {
  const functionUrl = lambda.addFunctionUrl({ authType: FunctionUrlAuthType.AWS_IAM, invokeMode });
  return {
    origin: FunctionUrlOrigin.withOriginAccessControl(functionUrl),
    viewerProtocolPolicy: ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
    functionAssociations: [{ eventType: FunctionEventType.VIEWER_REQUEST, function: addressPacker(lambda) }],
  };
}

/** A behaviour that leads to a streaming function, and on to `buffered` for the replies that it hands over. */
export function streamedBy(streamer: IFunction, buffered: IOrigin) {
  const { origin, ...behaviour } = behind(streamer, InvokeMode.RESPONSE_STREAM);
  return {
    ...behaviour,
    ...UNCACHED,
    origin: new OriginGroup({
      primaryOrigin: origin,
      fallbackOrigin: buffered,
      fallbackStatusCodes: [HAND_OVER_STATUS],
    }),
    // An origin group hands over only these methods. The policy still caches nothing.
    cachedMethods: CachedMethods.CACHE_GET_HEAD_OPTIONS,
  };
}

interface FrontProps extends DistributionProps {
  hostName?: string;
  certificateArn?: string;
}

/** `url` is an origin, with no slash at its end. */
export function distribution(scope: Construct, { hostName, certificateArn, ...props }: FrontProps) {
  const own = hostName &&
    certificateArn && {
      domainNames: [hostName],
      certificate: Certificate.fromCertificateArn(scope, "Certificate", certificateArn),
      minimumProtocolVersion: SecurityPolicyProtocol.TLS_V1_2_2021,
    };
  const made = new Distribution(scope, "Distribution", {
    httpVersion: HttpVersion.HTTP2_AND_3,
    errorResponses: CACHED_ERRORS.map((httpStatus) => ({ httpStatus, ttl: Duration.seconds(0) })),
    ...own,
    ...props,
  });
  return { url: `https://${own ? hostName : made.distributionDomainName}`, distribution: made };
}
